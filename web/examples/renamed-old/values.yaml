replicas: 1
image: registry.example.com/blog
timeout: 10s
ingress:
  hosts: [blog.example.com]
