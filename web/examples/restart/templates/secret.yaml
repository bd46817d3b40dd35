{{- if .Values.usePassword }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-db
data:
  password: {{ .Values.password | default (randAlphaNum 16) | b64enc }}
{{- end }}
