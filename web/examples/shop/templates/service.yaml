apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-shop
spec:
  selector:
    app: {{ .Release.Name }}-shop
  ports:
    - port: 80
