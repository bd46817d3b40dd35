# These override the chart's values.yaml.
web:
  replicas: 3
image:
  tag: 2.10
ingress:
  enabled: true
  host: shop.corp.example
