# Written for version 1.4.0 of the chart.

web:
  # One for each zone.
  replicas: 3

ingress:
  enabled: true
  host: shop.corp.example

redis:
  # Shared with the checkout service.
  url: redis://sessions.corp.example:6379
  ttl: 12h

disableMetrics: true
theme: winter
