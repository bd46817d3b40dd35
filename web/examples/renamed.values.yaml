# These values worked with 1.4.0. Helm accepts them for 2.0.0 in silence.
replicas: 2
ingress:
  hosts: [news.corp.example]
