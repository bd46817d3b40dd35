apiVersion: v2
name: cache
description: A cache
version: 1.0.0
