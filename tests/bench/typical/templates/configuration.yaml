{{- range $name, $own := .Values }}
{{- if and (eq $name ($.only | default $name)) (kindIs "map" $own) (hasKey $own "image") $own.enabled }}
{{- $it := dict "root" $ "name" $name }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "base.metadata" $it | nindent 2 }}
data:
  server.ini: |- {{- tpl $own.configuration $ | trim | nindent 4 }}
  settings.yaml: | {{- toYaml $own.settings | nindent 4 }}
  settings.json: {{ toJson $own.settings | quote }}
{{- if not $own.auth.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "base.metadata" $it | nindent 2 }}
type: Opaque
data:
  username: {{ $own.auth.username | b64enc }}
  password: {{ include "base.password" (merge (dict "key" "password" "given" $own.auth.password) $it) }}
  {{- if $own.tls.enabled }}
  {{- $certificate := genSignedCert $name nil (list $name) 365 (genCA "typical" 365) }}
  tls.crt: {{ $certificate.Cert | b64enc | quote }}
  tls.key: {{ $certificate.Key | b64enc | quote }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
