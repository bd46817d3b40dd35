# A probe may have only one handler, and this one comes with httpGet.
livenessProbe:
  httpGet:
    path: /healthz
    port: 8080
  periodSeconds: 10

args: [--verbose, --port=8080]
