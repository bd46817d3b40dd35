apiVersion: v2
name: worker
description: A background worker
version: 1.0.0
