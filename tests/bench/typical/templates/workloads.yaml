{{- range $name, $own := .Values }}
{{- if and (kindIs "map" $own) (hasKey $own "image") $own.enabled }}
{{- $it := dict "root" $ "name" $name }}
{{- $isStateful := eq $own.kind "StatefulSet" }}
---
apiVersion: apps/v1
kind: {{ $own.kind }}
metadata: {{- include "base.metadata" $it | nindent 2 }}
spec:
  {{- if not $own.autoscaling.enabled }}
  replicas: {{ int $own.replicaCount }}
  {{- end }}
  {{- if $isStateful }}
  serviceName: {{ include "base.name" $it }}
  {{- end }}
  selector:
    matchLabels: {{- include "base.selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "base.labels" $it | nindent 8 }}
      annotations:
        checksum/config: {{ include (print $.Template.BasePath "/configuration.yaml") (merge (dict "only" $name) $) | sha256sum }}
        {{- range $key, $value := $own.podAnnotations }}
        {{ $key }}: {{ $value | quote }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "base.name" $it }}
      {{- with concat $.Values.global.imagePullSecrets (list) | uniq }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if $own.podSecurityContext.enabled }}
      securityContext: {{- omit $own.podSecurityContext "enabled" | toYaml | nindent 8 }}
      {{- end }}
      {{- with $own.nodeSelector }}
      nodeSelector:
{{ toYaml . | indent 8 }}
      {{- end }}
      {{- with $own.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      affinity:
        nodeAffinity:
        {{- if $own.spreads }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 1
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "base.selector" $it | nindent 20 }}
        {{- end }}
      containers:
        - name: {{ $name }}
          image: {{ include "base.image" (dict "root" $ "image" $own.image) | quote }}
          imagePullPolicy: {{ $own.image.pullPolicy }}
          securityContext: {{- mergeOverwrite (deepCopy $own.securityContext) (dict "runAsUser" 1001) | toYaml | nindent 12 }}
          command:
            - /bin/sh
            - -ec
            - |
              # The server stops on a signal only if it is the first process.
              exec server {{ join " " $own.args }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: PEERS
              value: "{{ range $index := until (int $own.replicaCount) }}{{ if gt $index 0 }},{{ end }}{{ $name }}-{{ add1 $index }}{{ end }}"
            - name: PASSWORD
              valueFrom:
                secretKeyRef:
                  name: {{ $own.auth.existingSecret | default (include "base.name" $it) }}
                  key: password
            {{- include "base.filled" (dict "value" $own.extraEnv "root" $) | nindent 12 }}
          ports:
            {{- range $port, $number := $own.service.ports }}
            - name: {{ $port }}
              containerPort: {{ $number }}
            {{- end }}
          {{- if $own.probe.enabled }}
          {{- range list "livenessProbe" "readinessProbe" }}
          {{ . }}: {{- omit $own.probe "enabled" | toYaml | nindent 12 }}
            httpGet: { path: /health, port: http }
          {{- end }}
          {{- end }}
          {{- if $own.resources }}
          resources: {{- toYaml $own.resources | nindent 12 }}
          {{- else if ne $own.size "none" }}
          resources: {{- include "base.resources" $own.size | nindent 12 }}
          {{- end }}
          volumeMounts:
            - name: configuration
              mountPath: /etc/server
            - name: data
              mountPath: /data
      volumes:
        - name: configuration
          configMap:
            name: {{ include "base.name" $it }}
            defaultMode: 0644
  {{- if or (not $own.persistence.enabled) (not $isStateful) }}
        - name: data
          emptyDir: {}
  {{- else }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: ["ReadWriteOnce"]
        resources:
          requests:
            storage: {{ required "a size is needed" $own.persistence.size | quote }}
  {{- end }}
{{- if $own.migration.enabled }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "base.name" $it }}-migration
  annotations:
    "helm.sh/hook": pre-install,pre-upgrade
    "helm.sh/hook-weight": "-5"
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migration
          image: {{ include "base.image" (dict "root" $ "image" $own.image) }}
{{- end }}
{{- end }}
{{- end }}
