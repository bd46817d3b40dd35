{{/* The name of a component's objects. */}}
{{- define "base.name" -}}
{{- $chart := default .root.Chart.Name .root.Values.nameOverride -}}
{{- $prefix := ternary .root.Release.Name (printf "%s-%s" .root.Release.Name $chart) (contains $chart .root.Release.Name) -}}
{{- $name := printf "%s-%s" $prefix .name | lower -}}
{{- regexReplaceAll "[^a-z0-9-]+" $name "-" | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/*
A value that may itself be a template.
*/}}
{{- define "base.filled" -}}
{{- $text := ternary .value (toYaml .value) (typeIs "string" .value) -}}
{{- if contains "{{" (toJson .value) }}{{ tpl $text .root }}{{ else }}{{ $text }}{{ end -}}
{{- end -}}

{{- define "base.merged" -}}
{{- $all := dict -}}
{{- range compact .values -}}
{{- $all = merge $all (include "base.filled" (dict "value" . "root" $.root) | fromYaml) -}}
{{- end -}}
{{ toYaml $all }}
{{- end -}}

{{- define "base.selector" -}}
app.kubernetes.io/name: {{ .root.Chart.Name }}
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .name }}
{{- end -}}

{{- define "base.labels" -}}
{{- $own := include "base.selector" . | fromYaml -}}
{{- $_ := set $own "helm.sh/chart" (printf "%s-%s" .root.Chart.Name .root.Chart.Version | replace "+" "_") -}}
{{- $_ = set $own "app.kubernetes.io/managed-by" .root.Release.Service -}}
{{- with .root.Chart.AppVersion }}{{ $_ = set $own "app.kubernetes.io/version" . }}{{ end -}}
{{ template "base.merged" (dict "values" (list .root.Values.commonLabels $own) "root" .root) }}
{{- end -}}

{{- define "base.metadata" -}}
name: {{ include "base.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels: {{- include "base.labels" . | nindent 2 }}
{{- if not (empty .root.Values.commonAnnotations) }}
annotations: {{- include "base.filled" (dict "value" .root.Values.commonAnnotations "root" .root) | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "base.image" -}}
{{- $registry := coalesce ((.root.Values.global).imageRegistry) .image.registry -}}
{{- if .image.digest }}{{ printf "%s/%s@%s" $registry .image.repository .image.digest }}
{{- else }}{{ $registry }}/{{ .image.repository }}:{{ .image.tag | default .root.Chart.AppVersion | toString }}
{{- end -}}
{{- end -}}

{{- define "base.password" -}}
{{- $live := (lookup "v1" "Secret" .root.Release.Namespace (include "base.name" .)).data | default dict -}}
{{- if hasKey $live .key }}{{ index $live .key | quote }}
{{- else }}{{ .given | default (randAlphaNum 20) | b64enc | quote }}
{{- end -}}
{{- end -}}

{{- define "base.resources" -}}
{{- $sizes := dict
  "small" (dict "requests" (dict "cpu" "250m" "memory" "256Mi") "limits" (dict "memory" "512Mi"))
  "large" (dict "requests" (dict "cpu" "1" "memory" "2Gi") "limits" (dict "memory" "3072Mi"))
-}}
{{- if not (hasKey $sizes .) }}{{ fail (printf "the size is one of %s" (keys $sizes | sortAlpha | join ", ")) }}{{ end -}}
{{- get $sizes . | toYaml -}}
{{- end -}}
