apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  # A subchart sees only its own part of the values.
  memory: {{ .Values.memory }}
  policy: {{ .Values.policy }}
