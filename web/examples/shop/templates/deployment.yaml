apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-shop
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}-shop
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-shop
      {{- if .Values.metrics.enabled }}
      annotations:
        prometheus.io/scrape: "true"
      {{- end }}
    spec:
      containers:
        - name: shop
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          env:
            - name: SESSION_TTL
              value: {{ quote .Values.cache.ttl }}
            {{- with .Values.cache.url }}
            - name: SESSION_STORE
              value: {{ quote . }}
            {{- end }}
