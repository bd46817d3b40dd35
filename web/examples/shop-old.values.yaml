web:
  replicas: 3
image:
  tag: "2.9"
ingress:
  enabled: true
  host: shop.corp.example
