# `one` picks one of its options, `some` picks at least one in any order, and `absent` leaves a field or item out.

# A seed plays one of these, with new manifests and new edits at each step.
sequences:
  - ["4", 4 --force-conflicts, "4", 4 --force-conflicts, 4 --force-conflicts]
  - ["3", "3", "4", "4", 4 --force-replace]
  - [4 --server-side=false, "4", 4 --server-side=true --force-conflicts, 4 --force-conflicts, "4"]

parts:
  - &word {one: [a, b, absent]}
  - &words {one: [absent, absent, {}, null, {k: *word, l: *word}, {k: *word, l: *word, m: c}]}
  - &edited-words {one: [{k: {one: [a, hand, null]}}, {hand: x}]}
  - &metadata {labels: *words, annotations: *words}
  - &edit-metadata {merge: {metadata: {labels: *edited-words}}}
  - &env {one: [absent, [], {some: [{name: A, value: *word}, {name: B, value: {one: [b, ""]}}, {name: C, value: c}, {name: D, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}
  - &pod
    metadata: {labels: {app: a, version: *word}, annotations: *words}
    spec:
      hostNetwork: {one: [absent, false]}
      nodeSelector: *words
      serviceAccountName: *word
      tolerations: {one: [absent, [], {some: [{key: a, operator: Exists}, {key: b, value: b}]}]}
      securityContext: {one: [absent, {}, {runAsUser: {one: [0, 1]}, runAsNonRoot: {one: [absent, false]}}]}
      volumes: {one: [absent, {some: [{one: [{name: a, emptyDir: {}}, {name: a, configMap: {name: a}}]}, {name: b, secret: {secretName: b}}]}]}
      containers:
        some:
          - name: main
            image: {one: ["app:1", "app:2", app]}
            args: {one: [absent, {some: [a, b]}]}
            env: *env
            ports: {one: [absent, {some: [{containerPort: 80, protocol: {one: [absent, TCP]}}, {containerPort: 81, name: *word}]}]}
            resources: {one: [absent, {}, {limits: {cpu: {one: [1, 1000m, 0.5]}, memory: {one: [absent, 1Gi, 1024Mi, 1.5Gi]}}}]}
            readinessProbe: {one: [absent, {httpGet: {port: 80}, initialDelaySeconds: {one: [absent, 0, 5]}}, {tcpSocket: {port: 80}}]}
          - {name: helper, image: "helper:1", env: *env}
  - &edit-pod
    strategic:
      spec:
        template:
          spec:
            one:
              - {containers: [{name: side, image: side}]}
              - {containers: [{name: main, image: {one: ["app:2", hand]}}]}
              - {containers: [{name: main, env: [{name: {one: [A, HAND]}, value: hand}]}]}
              - {containers: [{name: main, env: [{name: C, $patch: delete}]}]}
              - {containers: [{name: main, args: [hand]}]}
              - {containers: [{name: main, resources: {limits: {cpu: {one: [1, 2]}}}}]}
              - {containers: [{name: main, readinessProbe: {periodSeconds: 3}}]}
              - {nodeSelector: *edited-words}
              - {volumes: [{name: hand, emptyDir: {}}]}

kinds:
  - object: {apiVersion: v1, kind: ConfigMap, metadata: *metadata, data: *words}
    edits: [*edit-metadata, {merge: {data: *edited-words}}, {merge: {data: *edited-words}}, delete]
  - object: {apiVersion: v1, kind: Secret, metadata: {}, data: {one: [absent, {k: {one: [YQ==, Yg==, absent]}}]}, stringData: *words}
    edits: [{merge: {stringData: *edited-words}}, {merge: {data: {k: null}}}]
  - object:
      apiVersion: v1
      kind: Service
      metadata: *metadata
      spec:
        type: {one: [absent, ClusterIP, NodePort, LoadBalancer]}
        selector: *words
        sessionAffinity: {one: [absent, ClientIP]}
        ports: {some: [{name: web, port: {one: [80, 8080]}, targetPort: {one: [absent, web, 90]}}, {name: dns, port: 53, protocol: UDP}]}
    edits:
      - {merge: {spec: {selector: *edited-words}}}
      - {merge: {spec: {type: NodePort}}}
      - {strategic: {spec: {ports: [{name: hand, port: 99}]}}}
  - object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: *metadata
      spec:
        replicas: {one: [absent, 0, 2]}
        strategy: {one: [absent, {}, {type: RollingUpdate}, {rollingUpdate: {maxSurge: 1}}]}
        selector: {matchLabels: {app: a}}
        template: *pod
    edits: [*edit-metadata, *edit-pod, *edit-pod, *edit-pod, {scale: {one: [2, 5]}}]
  - object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {}
      spec:
        updateStrategy: {one: [absent, {type: RollingUpdate}, {rollingUpdate: {partition: 1}}]}
        selector: {matchLabels: {app: a}}
        template: *pod
    edits: [*edit-pod, *edit-pod, {scale: 3}]
  - object:
      apiVersion: example.com/v1
      kind: Widget
      metadata: *metadata
      spec:
        size: {one: [1, 2]}
        colour: *word
        mode: *word
        steps: {one: [absent, [], {some: [a, b]}]}
        tags: {one: [absent, {some: [a, b, c]}]}
        match: {one: [absent, {k: *word}]}
        free: {one: [absent, {k: c, inner: {one: [absent, {l: *word, m: c}]}, list: {some: [1, 2]}}]}
        parts: {one: [absent, {some: [{id: a, count: {one: [absent, 2]}}, {id: b}, {id: c}]}]}
    edits:
      - *edit-metadata
      - {merge: {spec: {colour: {one: [a, hand, null]}}}}
      - {merge: {spec: {tags: {some: [a, hand]}}}}
      - {merge: {spec: {match: *edited-words}}}
      - {merge: {spec: {free: {inner: *edited-words}}}}
      - {merge: {spec: {parts: {some: [{id: a, count: 3}, {id: b}, {id: hand}]}}}}
