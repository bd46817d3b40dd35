apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-letters
data:
  a: {{ .Values.a | quote }}
  b: {{ .Values.b | quote }}
