apiVersion: v2
name: nulls
description: How to remove a default
version: 0.1.0
