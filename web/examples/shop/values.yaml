# How many pods to run.
replicas: 1

image:
  repository: registry.example.com/shop
  # Empty means the chart's appVersion.
  tag: ""

ingress:
  enabled: false
  host: shop.example.com

cache:
  # Where sessions are kept. Empty means in memory.
  url: ""
  ttl: 30m

metrics:
  enabled: true
