web:
  replicas: 1
image:
  repository: registry.example.com/shop
  tag: ""
ingress:
  enabled: false
  host: shop.example.com
redis:
  url: ""
  ttl: 30m
disableMetrics: false
theme: ""
