replicas: 1
image: registry.example.com/blog
timeout: 30s
ingress:
  # Until 2.0.0 this was the list ingress.hosts.
  hostname: blog.example.com
