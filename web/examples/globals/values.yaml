global:
  registry: registry.example.com
