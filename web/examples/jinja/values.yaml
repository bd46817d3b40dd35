labels:
  team: platform

backends:
  - name: api
    port: 8080
