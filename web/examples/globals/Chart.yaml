apiVersion: v2
name: globals
description: Values that every subchart sees
version: 0.1.0
dependencies:
  - name: worker
    version: 1.0.0
