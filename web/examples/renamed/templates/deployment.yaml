apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-blog
  labels:
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: blog
  template:
    metadata:
      labels:
        app: blog
    spec:
      containers:
        - name: blog
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
          args: ["--timeout={{ .Values.timeout }}"]
