{{- range $name, $own := .Values }}
{{- if and (kindIs "map" $own) (hasKey $own "image") $own.enabled }}
{{- $it := dict "root" $ "name" $name }}
{{- $metadata := include "base.metadata" $it | nindent 2 }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- $metadata }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Service
metadata: {{- $metadata }}
spec:
  type: {{ $own.service.type }}
  selector: {{- include "base.selector" $it | nindent 4 }}
  ports:
    {{- range $port, $number := $own.service.ports }}
    - name: {{ $port }}
      port: {{ $number }}
      targetPort: {{ $port }}
      nodePort: null
    {{- end }}
---
apiVersion: {{ semverCompare ">=1.21-0" $.Capabilities.KubeVersion.Version | ternary "policy/v1" "policy/v1beta1" }}
kind: PodDisruptionBudget
metadata: {{- $metadata }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "base.selector" $it | nindent 6 }}
{{- if $own.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- $metadata }}
rules:
  - apiGroups: [""]
    resources: ["pods", "configmaps"]
    verbs:
      - get
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- $metadata }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "base.name" $it }}
subjects:
  - kind: ServiceAccount
    name: {{ include "base.name" $it }}
{{- end }}
{{- if $own.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- $metadata }}
spec:
  podSelector:
    matchLabels: {{- include "base.selector" $it | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: {{ $own.service.ports.http }}
{{- end }}
{{- if and $own.ingress.enabled ($.Capabilities.APIVersions.Has "networking.k8s.io/v1") }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- $metadata }}
spec:
  ingressClassName: {{ $own.ingress.className }}
  rules:
    {{- range $own.ingress.hosts }}
    - host: {{ tpl .host $ | quote }}
      http:
        paths:
          {{- range .paths }}
          - path: {{ . }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "base.name" $it }}
                port:
                  name: http
          {{- end }}
    {{- end }}
{{- end }}
{{- if $own.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- $metadata }}
spec:
  maxReplicas: {{ max $own.autoscaling.maxReplicas $own.replicaCount }}
  scaleTargetRef:
    apiVersion: apps/v1
    kind: {{ $own.kind }}
    name: {{ include "base.name" $it }}
{{- end }}
{{- if $own.metrics.enabled }}
---
apiVersion: typical.example/v1
kind: Monitor
metadata: {{- $metadata }}
spec:
  interval: {{ $own.metrics.interval }}
{{- end }}
{{- end }}
{{- end }}
{{- range .Values.extraObjects }}
---
{{ include "base.filled" (dict "value" . "root" $) }}
{{- end }}
