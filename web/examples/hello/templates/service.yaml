apiVersion: v1
kind: Service
metadata:
  name: {{ include "hello.name" . }}
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    {{- include "hello.labels" . | nindent 4 }}
  ports:
    - port: {{ .Values.service.port }}
      targetPort: 80
