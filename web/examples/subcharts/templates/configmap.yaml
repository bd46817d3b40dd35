apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-shop
data:
  # A parent sees its subcharts' values, defaults included.
  cachePolicy: {{ .Values.cache.policy | default "none" }}
