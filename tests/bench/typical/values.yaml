## Settings for all components. tests/bench/training.js adds a copy of `server` for each further one.
global:
  ## @param global.imageRegistry Takes the place of each image's own registry
  imageRegistry: ""
  imagePullSecrets: []
nameOverride: ""
commonLabels: {}
commonAnnotations: {}
clusterDomain: cluster.local
extraObjects: []

server:
  # -- Whether this component is installed
  enabled: true
  # -- Either Deployment or StatefulSet
  kind: Deployment
  replicaCount: 1
  ## The image to run. A digest wins over the tag.
  ## ref: https://kubernetes.io/docs/concepts/containers/images/
  ##
  image:
    registry: registry.example
    repository: typical/server
    tag: "" # By default the chart's appVersion
    digest: ''
    pullPolicy: IfNotPresent
  args: ["--listen", ":8080"]
  ## Further variables, such as:
  ## extraEnv:
  ##   - name: MODE
  ##     value: "fast"
  extraEnv:
    - name: RELEASE
      value: "{{ .Release.Name }}"
  auth:
    username: admin
    password: ""
    existingSecret:
  tls:
    enabled: false
  configuration: |-
    [server]
    domain = {{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
    timeout = 30
  settings:
    log.level: info
    ratio: 0.75
    banner: >-
      A long line of text, which is folded when it is read, and folded again at another place
      when a template writes it out as YAML.
  size: small
  resources: {}
  #  limits:
  #    memory: 128Mi
  podAnnotations: {}
  podSecurityContext:
    enabled: true
    fsGroup: 1001
    supplementalGroups: []
  securityContext:
    runAsNonRoot: true
    capabilities:
      drop:
      - ALL
    seccompProfile:
      type: RuntimeDefault
  probe:
    enabled: true
    initialDelaySeconds: 10
    periodSeconds: 5
  nodeSelector: {}
  tolerations: []
  spreads: true
  service:
    type: ClusterIP
    ports:
      http: 8080
      metrics: 9090
  persistence:
    enabled: false
    size: 8Gi
    # storageClass: "-"
  ingress:
    enabled: false
    className: nginx
    hosts:
      - host: typical.example
        paths: [/, /api]
  autoscaling:
    enabled: false
    maxReplicas: 5
  networkPolicy:
    enabled: true
  rbac:
    create: true
  metrics:
    enabled: false
    interval: 30s
  migration:
    enabled: false
