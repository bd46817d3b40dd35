replicas: 2
ingress:
  hosts: [news.corp.example]
