apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
spec:
  containers:
    - name: worker
      image: {{ .Values.global.registry }}/worker
      imagePullPolicy: {{ .Values.global.pullPolicy }}
