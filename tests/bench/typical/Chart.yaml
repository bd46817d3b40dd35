apiVersion: v2
name: typical
description: Uses what public charts commonly do, so that a release build can be tuned on it
version: 1.4.0
appVersion: "2.11.3"
kubeVersion: ">=1.23.0-0"
keywords: [example, web]
annotations:
  images: |
    - name: server
      image: registry.example/typical/server:2.11.3
dependencies:
  - name: base
    version: 2.x.x
    tags: [base]
