apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-blog
  labels:
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
spec:
  selector:
    app: blog
  ports:
    - port: 80
