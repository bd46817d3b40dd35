apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  {{- range $name, $value := .Values.settings }}
  {{ $name }}: {{ quote $value }} # {{ kindOf $value }}
  {{- end }}
