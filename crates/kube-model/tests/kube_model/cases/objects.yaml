# Valid objects that use as many fields as they can. verdicts.rs makes slips in them and asks a real API server.
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    labels: {example.com/tier: front}
    annotations: {example.com/Note: text}
    finalizers: [example.com/hold]
    ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: abc, controller: true}]
  spec:
    replicas: 2
    minReadySeconds: 5
    progressDeadlineSeconds: 60
    revisionHistoryLimit: 3
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}}
    selector:
      matchLabels: {app: web}
      matchExpressions: [{key: tier, operator: In, values: [front]}, {key: old, operator: DoesNotExist}]
    template:
      metadata:
        labels: {app: web, tier: front}
        annotations:
          container.apparmor.security.beta.kubernetes.io/side: runtime/default
          controller.kubernetes.io/pod-deletion-cost: "5"
      spec:
        serviceAccountName: web
        priorityClassName: high
        runtimeClassName: gvisor
        schedulerName: mine
        hostname: web
        subdomain: peers
        restartPolicy: Always
        preemptionPolicy: Never
        terminationGracePeriodSeconds: 20
        shareProcessNamespace: true
        os: {name: linux}
        nodeSelector: {kubernetes.io/os: linux}
        imagePullSecrets: [{name: registry}]
        hostAliases: [{ip: 192.0.2.1, hostnames: [db.example.com]}]
        readinessGates: [{conditionType: example.com/ready}]
        dnsPolicy: None
        dnsConfig: {nameservers: [192.0.2.53], searches: [example.com], options: [{name: ndots, value: "2"}]}
        securityContext:
          runAsUser: 1000
          runAsGroup: 1000
          fsGroup: 1000
          fsGroupChangePolicy: Always
          supplementalGroups: [5]
          sysctls: [{name: net.core.somaxconn, value: "1024"}]
          seccompProfile: {type: Localhost, localhostProfile: profiles/web.json}
        tolerations:
          - {key: example.com/spot, operator: Equal, value: any, effect: NoExecute, tolerationSeconds: 30}
          - {operator: Exists}
        topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: [{key: zone, operator: In, values: [a]}, {key: cores, operator: Gt, values: ["2"]}]
                  matchFields: [{key: metadata.name, operator: NotIn, values: [node]}]
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 1, preference: {matchExpressions: [{key: disk, operator: In, values: [fast]}]}}
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: host, namespaces: [shop], labelSelector: {matchExpressions: [{key: a, operator: NotIn, values: [b]}]}}
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 100, podAffinityTerm: {topologyKey: zone, namespaceSelector: {matchLabels: {team: a}}}}
        initContainers:
          - {name: init, image: example.com/init:1, command: [sh], volumeMounts: [{name: tmp, mountPath: /tmp}]}
        containers:
          - name: web
            image: example.com/web:1
            imagePullPolicy: Always
            terminationMessagePolicy: File
            ports: [{name: http, containerPort: 80, hostPort: 8080, protocol: TCP}, {name: dns, containerPort: 53, protocol: UDP}]
            envFrom: [{prefix: APP_, configMapRef: {name: web}}, {secretRef: {name: web, optional: true}}]
            env:
              - {name: MODE, value: safe}
              - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
              - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
              - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
              - {name: KEY, valueFrom: {secretKeyRef: {name: web, key: key}}}
              - {name: URL, valueFrom: {configMapKeyRef: {name: web, key: url}}}
            resources:
              limits: {cpu: 2, memory: 1Gi, example.com/card: 1, hugepages-2Mi: 4Mi}
              requests: {cpu: 500m, memory: 1Gi, example.com/card: 1, ephemeral-storage: 1G}
            livenessProbe:
              httpGet: {port: http, path: /, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
              successThreshold: 1
              periodSeconds: 5
            readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2, initialDelaySeconds: 1}
            startupProbe: {exec: {command: [ready]}, failureThreshold: 30, timeoutSeconds: 2}
            lifecycle: {preStop: {exec: {command: [drain]}}, postStart: {httpGet: {port: 80}}}
            securityContext:
              runAsUser: 1
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
            volumeDevices: [{name: disk, devicePath: /dev/disk}]
            volumeMounts:
              - {name: config, mountPath: /etc/web, subPath: web.conf, mountPropagation: None}
              - {name: tmp, mountPath: /tmp, subPathExpr: $(POD)}
          - {name: side, image: example.com/side:1}
        volumes:
          - {name: tmp, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
          - {name: disk, persistentVolumeClaim: {claimName: disk}}
          - {name: config, configMap: {name: web, defaultMode: 420, items: [{key: a, path: web.conf, mode: 256}]}}
          - {name: keys, secret: {secretName: web, defaultMode: 256}}
          - {name: logs, hostPath: {path: /var/log, type: Directory}}
          - {name: shared, nfs: {server: files, path: /shared}}
          - {name: vault, csi: {driver: secrets.example.com, nodePublishSecretRef: {name: vault}}}
          - name: facts
            downwardAPI:
              items:
                - {path: labels, fieldRef: {fieldPath: metadata.labels}}
                - {path: memory, resourceFieldRef: {containerName: web, resource: limits.memory, divisor: 1Mi}}
          - name: all
            projected:
              defaultMode: 420
              sources:
                - secret: {name: web, items: [{key: a, path: a}]}
                - configMap: {name: web, items: [{key: b, path: b}]}
                - serviceAccountToken: {path: token, expirationSeconds: 3600, audience: vault}
          - name: scratch
            ephemeral:
              volumeClaimTemplate:
                metadata: {labels: {app: web}}
                spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: recent}
  spec:
    strategy: {type: Recreate}
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        hostUsers: false
        schedulingGates: [{name: example.com/wait}]
        resourceClaims: [{name: card, resourceClaimTemplateName: card}]
        resources: {limits: {cpu: 4}, requests: {cpu: 2}}
        securityContext: {supplementalGroupsPolicy: Strict, seLinuxChangePolicy: Recursive}
        topologySpreadConstraints:
          - maxSkew: 1
            minDomains: 2
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            nodeTaintsPolicy: Honor
            matchLabelKeys: [hash]
            labelSelector: {matchLabels: {app: web}}
        initContainers:
          - {name: proxy, image: proxy, restartPolicy: Always, readinessProbe: {grpc: {port: 9000}}}
        containers:
          - name: web
            image: web
            resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
            resources: {claims: [{name: card}], limits: {cpu: 2}, requests: {cpu: 1}}
            lifecycle: {preStop: {sleep: {seconds: 5}}}
            livenessProbe: {grpc: {port: 9000}, terminationGracePeriodSeconds: 5}
            securityContext: {procMount: Unmasked, appArmorProfile: {type: Localhost, localhostProfile: web}}
            volumeMounts: [{name: tmp, mountPath: /tmp, readOnly: true, recursiveReadOnly: Enabled}]
        volumes: [{name: tmp, emptyDir: {}}]
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: store}
  spec:
    serviceName: store
    replicas: 1
    revisionHistoryLimit: 2
    podManagementPolicy: Parallel
    updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
    persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}, annotations: {note: text}}
      spec:
        hostname: db
        subdomain: store
        containers:
          - name: db
            image: db
            ports: [{name: db, containerPort: 5432}]
            env: [{name: MODE, value: safe}]
            resources: {limits: {cpu: 1}}
            volumeMounts: [{name: data, mountPath: /data}, {name: keys, mountPath: /keys, subPath: key}]
        volumes: [{name: keys, secret: {secretName: db}}, {name: data, configMap: {name: unused}}]
    volumeClaimTemplates:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data, labels: {app: db}, annotations: {note: text}}
        spec:
          accessModes: [ReadWriteOnce]
          storageClassName: fast
          volumeMode: Filesystem
          selector: {matchLabels: {disk: fast}}
          dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: backup}
          resources: {requests: {storage: 1Gi}}
      - metadata: {name: spare}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    minReadySeconds: 1
    revisionHistoryLimit: 2
    updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}}
    selector: {matchLabels: {app: agent}}
    template:
      metadata: {labels: {app: agent}}
      spec:
        hostNetwork: true
        hostPID: true
        containers: [{name: agent, image: agent, ports: [{containerPort: 9100, hostPort: 9100}]}]
- apiVersion: v1
  kind: Pod
  metadata: {name: test}
  spec:
    restartPolicy: Never
    activeDeadlineSeconds: 60
    nodeName: node
    containers: [{name: test, image: test, resources: {limits: {cpu: 1}}}]
- apiVersion: batch/v1
  kind: Job
  metadata: {name: migrate}
  spec:
    backoffLimit: 1
    activeDeadlineSeconds: 60
    ttlSecondsAfterFinished: 10
    template:
      metadata: {labels: {app: web}}
      spec: {restartPolicy: OnFailure, activeDeadlineSeconds: 30, containers: [{name: job, image: job}]}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: indexed}
  spec:
    completionMode: Indexed
    completions: 4
    parallelism: 2
    backoffLimitPerIndex: 1
    maxFailedIndexes: 2
    podReplacementPolicy: Failed
    podFailurePolicy:
      rules:
        - {action: FailIndex, onExitCodes: {containerName: job, operator: In, values: [1, 2]}}
        - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
    template: {spec: {restartPolicy: Never, containers: [{name: job, image: job}]}}
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: backup}
  spec:
    schedule: "*/5 1-3,7 * jan mon"
    timeZone: Etc/UTC
    concurrencyPolicy: Forbid
    startingDeadlineSeconds: 10
    successfulJobsHistoryLimit: 1
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata: {labels: {app: web}}
      spec:
        backoffLimit: 1
        template: {metadata: {labels: {app: web}}, spec: {restartPolicy: Never, containers: [{name: job, image: job}]}}
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: daily}
  spec:
    schedule: "@daily"
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: job}]}}}}
- apiVersion: v1
  kind: Service
  metadata: {name: edge}
  spec:
    type: LoadBalancer
    selector: {app: web}
    externalTrafficPolicy: Local
    internalTrafficPolicy: Cluster
    allocateLoadBalancerNodePorts: true
    loadBalancerClass: example.com/edge
    loadBalancerIP: 192.0.2.7
    loadBalancerSourceRanges: [192.0.2.0/24]
    externalIPs: [192.0.2.8]
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    sessionAffinity: ClientIP
    sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}
    ports:
      - {name: http, port: 80, targetPort: http, nodePort: 30080, protocol: TCP, appProtocol: http}
      - {name: https, port: 443, targetPort: 8443}
- {apiVersion: v1, kind: Service, metadata: {name: peers}, spec: {clusterIP: None, clusterIPs: [None], trafficDistribution: PreferClose}}
- {apiVersion: v1, kind: Service, metadata: {name: outside}, spec: {type: ExternalName, externalName: db.example.com}}
- apiVersion: v1
  kind: Endpoints
  metadata: {name: outside}
  subsets: [{addresses: [{ip: 192.0.2.9, hostname: db}], ports: [{name: db, port: 5432, protocol: TCP}]}]
- apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  metadata: {name: outside}
  addressType: IPv4
  endpoints: [{addresses: [192.0.2.9], hostname: db}]
  ports: [{name: db, port: 5432, protocol: TCP}]
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: web}
  spec:
    ingressClassName: edge
    defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: static}}
    tls: [{hosts: ["*.example.com"], secretName: web}]
    rules:
      - host: shop.example.com
        http:
          paths:
            - {path: /shop, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}
            - {path: /.*, pathType: ImplementationSpecific, backend: {service: {name: web, port: {number: 80}}}}
- apiVersion: networking.k8s.io/v1
  kind: IngressClass
  metadata: {name: edge}
  spec:
    controller: example.com/edge
    parameters: {apiGroup: example.com, kind: Settings, name: edge, scope: Namespace, namespace: edge}
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: {name: web}
  spec:
    podSelector: {matchLabels: {app: web}}
    policyTypes: [Ingress, Egress]
    ingress: [{ports: [{port: http}], from: [{namespaceSelector: {}, podSelector: {matchLabels: {app: edge}}}]}]
    egress: [{ports: [{port: 53, endPort: 54, protocol: UDP}], to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/28]}}]}]
- {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, immutable: true, data: {web.conf: text}, binaryData: {logo: YWJj}}
- {apiVersion: v1, kind: Secret, metadata: {name: tls}, type: kubernetes.io/tls, data: {tls.crt: YQ==}, stringData: {tls.key: b}}
- {apiVersion: v1, kind: Secret, metadata: {name: registry}, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}
- {apiVersion: v1, kind: Secret, metadata: {name: login}, type: kubernetes.io/basic-auth, stringData: {username: me}}
- {apiVersion: v1, kind: Secret, metadata: {name: ssh}, type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: key}}
- apiVersion: v1
  kind: Secret
  metadata: {name: token, annotations: {kubernetes.io/service-account.name: web}}
  type: kubernetes.io/service-account-token
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}, secrets: [{name: token}], imagePullSecrets: [{name: registry}]}
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: a}}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: disk}
  spec:
    accessModes: [ReadWriteOnce, ReadOnlyMany]
    storageClassName: fast
    volumeName: disk
    volumeMode: Block
    dataSource: {kind: PersistentVolumeClaim, name: original}
    resources: {requests: {storage: 1Gi}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: local}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    persistentVolumeReclaimPolicy: Retain
    storageClassName: local
    local: {path: /mnt/disk}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [a]}]}]}}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: remote}
  spec:
    accessModes: [ReadWriteMany]
    capacity: {storage: 1Gi}
    csi: {driver: disks.example.com, volumeHandle: disk, nodePublishSecretRef: {name: disk, namespace: shop}}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: fast}
  provisioner: disks.example.com
  parameters: {type: ssd}
  reclaimPolicy: Retain
  volumeBindingMode: WaitForFirstConsumer
  allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata: {name: disks.example.com}
  spec: {fsGroupPolicy: File, volumeLifecycleModes: [Ephemeral], tokenRequests: [{audience: a, expirationSeconds: 600}]}
- apiVersion: v1
  kind: ResourceQuota
  metadata: {name: shop}
  spec:
    hard: {pods: 10, requests.cpu: 4, limits.memory: 8Gi}
    scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
- apiVersion: v1
  kind: LimitRange
  metadata: {name: shop}
  spec:
    limits:
      - {type: Container, min: {cpu: 1}, defaultRequest: {cpu: 2}, default: {cpu: 3}, max: {cpu: 4}}
      - {type: PersistentVolumeClaim, max: {storage: 1Gi}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000, preemptionPolicy: Never}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runsc, scheduling: {nodeSelector: {a: b}}}
- {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: web}, spec: {leaseDurationSeconds: 15}}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: web}
  spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
- apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata: {name: simple}
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3, targetCPUUtilizationPercentage: 50}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    minReplicas: 2
    maxReplicas: 5
    behavior:
      scaleDown: {stabilizationWindowSeconds: 60, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}
    metrics:
      - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
      - {type: ContainerResource, containerResource: {name: memory, container: web, target: {type: AverageValue, averageValue: 1Gi}}}
      - {type: Pods, pods: {metric: {name: requests, selector: {matchLabels: {a: b}}}, target: {type: AverageValue, averageValue: 10}}}
      - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 30}}}
      - type: Object
        object: {metric: {name: hits}, describedObject: {apiVersion: v1, kind: Service, name: web}, target: {type: Value, value: 1k}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: "web:read"}
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}
  rules: [{apiGroups: [""], resources: [pods], resourceNames: [web], verbs: [get]}, {nonResourceURLs: [/metrics], verbs: [get]}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: web}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: web}
  subjects: [{kind: ServiceAccount, name: web, namespace: shop}, {apiGroup: rbac.authorization.k8s.io, kind: Group, name: staff}]
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata: {name: web}
  webhooks:
    - name: pods.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      failurePolicy: Ignore
      matchPolicy: Exact
      reinvocationPolicy: IfNeeded
      timeoutSeconds: 5
      objectSelector: {matchLabels: {a: b}}
      clientConfig: {caBundle: YWJj, service: {name: web, namespace: shop, path: /mutate, port: 443}}
      rules: [{operations: [CREATE], apiGroups: [example.com], apiVersions: ["*"], resources: [things], scope: Namespaced}]
    - {name: other.example.com, admissionReviewVersions: [v1beta1], sideEffects: NoneOnDryRun, clientConfig: {url: "https://example.com/a"}}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: web}
  spec: {policyName: web, validationActions: [Deny]}
- apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.metrics.example.com}
  spec:
    group: metrics.example.com
    version: v1
    groupPriorityMinimum: 100
    versionPriority: 100
    insecureSkipTLSVerify: true
    service: {name: metrics, namespace: shop, port: 443}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: things.example.com}
  spec:
    group: example.com
    scope: Cluster
    names: {kind: Thing, plural: things, singular: thing, shortNames: [th]}
    versions:
      - name: v1
        served: true
        storage: true
        additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .size}]
        schema: {openAPIV3Schema: {type: object, properties: {list: {type: array, items: {type: string}}}}}
- apiVersion: example.com/v1
  kind: Gadget
  metadata: {name: gadget, labels: {app: web}}
  spec:
    min: 1
    max: 5
    ratio: 0.5
    mode: fast
    host: shop.example.com
    since: "2020-01-02T03:04:05Z"
    port: http
    max-age: 10
    namespace: shop
    tags: [a, b]
    limits: {cpu: high}
    source: {url: text}
    routes: [{name: a, weight: 50}, {name: b}]
    free: {anything: [1]}
