# These beat the defaults in charts/cache/values.yaml.
cache:
  enabled: true
  memory: 256mb

sessions:
  enabled: true
