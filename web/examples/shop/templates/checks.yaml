{{- if .Values.redis }}
{{- fail "redis is gone since 2.0.0; see the release notes" }}
{{- end }}
