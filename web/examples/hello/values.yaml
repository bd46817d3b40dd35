# How many pods to run.
replicas: 1

image:
  repository: nginx
  # Empty means the chart's appVersion.
  tag: ""

# Environment variables, by name.
env: {}

resources:
  requests:
    cpu: 50m
    memory: 64Mi

service:
  port: 80

ingress:
  enabled: false
  host: hello.example.com
