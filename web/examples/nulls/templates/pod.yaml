apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
spec:
  containers:
    - name: app
      image: busybox
      args: {{ toJson .Values.args }}
      livenessProbe:
        {{- toYaml .Values.livenessProbe | nindent 8 }}
