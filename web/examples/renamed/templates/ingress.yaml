apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ .Release.Name }}-blog
  labels:
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
spec:
  defaultBackend:
    service:
      name: {{ .Release.Name }}-blog
      port:
        number: 80
  rules:
    - host: {{ .Values.ingress.hostname }}
