# The chart has never had data for this one. Someone filled it in with kubectl.
apiVersion: v1
kind: Secret
metadata:
  name: api-token
type: Opaque
---
# This one has data only while the value is set.
apiVersion: v1
kind: Secret
metadata:
  name: licence
type: Opaque
{{- if .Values.licence }}
data:
  key: {{ .Values.licence | b64enc }}
{{- end }}
