apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-web
spec:
  containers:
    - name: web
      image: {{ .Values.global.registry }}/web
      imagePullPolicy: {{ .Values.global.pullPolicy | default "IfNotPresent" }}
