# These override the chart's values.yaml. Try switching the ingress on.
replicas: 2
env:
  GREETING: Ahoy
ingress:
  enabled: false
