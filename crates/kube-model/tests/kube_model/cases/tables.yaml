# Each run installs the `old` side of its tables' rows as one release, makes the `edits` by hand, and takes its steps.
# Every prediction is checked against the cluster. A row also says, under the name that a step `expect`s, how the
# prediction reads: the action, the kinds of change, and the kinds of refusal after a `!`.
# A row's object is its `base`, overlaid with `both` and then with `old`, `new` or `existing`. A map that overlays a
# list goes into its first item.

runs:
  - name: server
    tables: [edits, removal]
    install: "4"
    steps: [{helm: "4", expect: server}, {helm: 4 --force-conflicts, expect: forced}, {helm: "4", to: old, expect: back}]
  - {name: client, tables: [edits, removal], install: 4 --server-side=false, steps: [{helm: "4", expect: client}]}
  - {name: three, tables: [edits, removal], install: "3", steps: [{helm: "3", expect: client}]}
  - name: moved
    tables: [edits, removal]
    install: "3"
    steps: [{helm: 4 --server-side=true, expect: moved}, {helm: 4 --force-conflicts}]
  - {name: downgraded, tables: [removal, shared], install: "4", steps: [{helm: "3"}, {helm: "4", to: old}]}
  - {name: shared, tables: [shared], install: "4", steps: [{helm: "4", expect: server}, {helm: "4", to: old, expect: back}]}
  - {name: replaced, tables: [replacing], install: "3", steps: [{helm: 3 --force, expect: client}, {helm: 4 --force-replace}]}
  - {name: fixed-server, tables: [refused], install: "4", steps: [{helm: 4 --force-conflicts, expect: server}]}
  - {name: fixed-client, tables: [refused], install: "3", steps: [{helm: "4", expect: client}]}
  - {name: flags-server, tables: [flags], install: "4", steps: [{helm: 4 --force-replace, expect: either}]}
  - {name: flags-client, tables: [flags], install: "3", steps: [{helm: 4 --force-conflicts, expect: either}]}
  - name: adopt-server
    tables: [adoption]
    install: "4"
    steps: [{helm: "4", expect: plain}, {helm: 4 --take-ownership, expect: server}]
  - name: adopt-client
    tables: [adoption]
    install: "3"
    steps: [{helm: "3", expect: plain}, {helm: 3 --take-ownership, expect: client}]
  - {name: adopt-install, tables: [adoption], install: none, steps: [{helm: 3 --take-ownership, expect: install}]}
  - {name: repeated-server, tables: [repeated], install: none, steps: [{helm: "4", expect: server}]}
  - {name: null-install, tables: [nulls], install: none, steps: [{helm: "4", expect: server}]}
  - {name: repeated-client, tables: [repeated], install: none, steps: [{helm: "3", expect: client}, {helm: "4"}]}
  - {name: one-key, tables: [one-key], install: "3", steps: [{helm: "3", expect: client}]}
  - name: rollback-three
    tables: [rollback]
    install: "3"
    steps: [{helm: "3"}, {helm: 3 rollback 1, to: old, expect: three}]
  - {name: rollback-four, tables: [rollback], install: "4", steps: [{helm: "4"}, {helm: 4 rollback 1, to: old, expect: four}]}
  - {name: kinds, tables: [kinds], install: "4", steps: [{helm: "4", expect: either}, {helm: "3", to: old}]}

bases:
  blank: {}
  config: {apiVersion: v1, kind: ConfigMap}
  secret: {apiVersion: v1, kind: Secret}
  widget: {apiVersion: example.com/v1, kind: Widget, spec: {size: 1}}
  service: {apiVersion: v1, kind: Service, spec: {ports: [{name: web, port: 80}]}}
  deployment:
    apiVersion: apps/v1
    kind: Deployment
    spec: &workload
      selector: {matchLabels: {app: a}}
      template: {metadata: {labels: {app: a, tier: b}}, spec: {containers: [{name: main, image: "app:1"}]}}
  stateful: {apiVersion: apps/v1, kind: StatefulSet, spec: *workload}
  daemon: {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
  job: {apiVersion: batch/v1, kind: Job, spec: {template: {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, containers: [{name: main, image: "app:1"}]}}}}
  claim: {apiVersion: v1, kind: PersistentVolumeClaim, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
  binding: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: a}, subjects: [{kind: User, name: u}]}
  budget: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1}}

edits:
  never-had-data: {base: secret, edits: [&add-key {merge: {data: {hand: aGFuZA==}}}], client: none kept-drift, server: none kept-drift}
  data-dropped: {base: secret, old: &one-key {data: {a: YQ==}}, client: update removed, server: update removed, moved: update removed}
  edited-unchanged:
    {base: secret, both: *one-key, edits: [&edit-key {merge: {data: {a: aGFuZA==}}}], client: update reverted-drift,
     server: &conflict update conflict !conflict, moved: *conflict, forced: update reverted-drift}
  edited-changed: {base: secret, old: *one-key, new: {data: {a: Yg==}}, edits: [*edit-key], client: update reverted-drift, server: *conflict}
  edited-dropped:
    {base: secret, both: {data: {b: Yg==}}, old: *one-key, edits: [*edit-key], client: update reverted-drift, server: none kept-drift}
  key-deleted: {base: secret, both: *one-key, edits: [{merge: {data: {a: null}}}], client: update reverted-drift, server: update reverted-drift}
  object-deleted: {base: secret, edits: [delete], client: create reverted-drift, server: create reverted-drift}
  added-map-kept: {base: secret, both: *one-key, edits: [*add-key], client: none kept-drift, server: none kept-drift}
  added-map-emptied:
    {base: secret, old: *one-key, new: {data: {}}, edits: [*add-key], client: update kept-drift removed, server: update kept-drift removed}
  added-map-dropped: {base: secret, old: *one-key, edits: [*add-key], client: update removed reverted-drift, server: update kept-drift removed}
  added-map-null: {base: secret, both: {data: null}, edits: [*add-key], client: update reverted-drift, server: none kept-drift}
  labels-dropped:
    {base: config, old: {metadata: {labels: {a: b}}}, edits: [{merge: {metadata: {labels: {hand: x}}}}],
     client: update kept-drift removed, server: update kept-drift removed}
  sidecar:
    {base: deployment, edits: [{strategic: {spec: {template: {spec: {containers: [{name: side, image: side}]}}}}}],
     client: none kept-drift, server: none kept-drift}
  env-dropped:
    base: deployment
    old: {spec: {template: {spec: {containers: {env: [{name: A, value: a}]}}}}}
    edits: [{strategic: {spec: {template: {spec: {containers: [{name: main, env: [{name: HAND, value: x}]}]}}}}}]
    client: update removed reverted-drift
    server: update kept-drift removed
  args-extended:
    base: deployment
    both: {spec: {template: {spec: {containers: {args: [a]}}}}}
    edits: [{strategic: {spec: {template: {spec: {containers: [{name: main, args: [a, hand]}]}}}}}]
    client: update reverted-drift
    server: *conflict
  scaled: {base: deployment, both: &two {spec: {replicas: 2}}, edits: [{scale: 5}], client: update reverted-drift, server: *conflict}
  scaled-never-set: {base: deployment, edits: [{scale: 5}], client: none kept-drift, server: none kept-drift}
  replicas-dropped: {base: deployment, old: *two, client: update defaulted, server: update defaulted, moved: update defaulted}
  scaled-replicas-dropped: {base: deployment, old: *two, edits: [{scale: 5}], client: update reverted-drift, server: none kept-drift}
  custom-unchanged: {base: widget, edits: [&resize {merge: {spec: {size: 9}}}], client: none kept-drift, server: *conflict}
  custom-changed: {base: widget, new: {spec: {size: 2}}, edits: [*resize], client: update reverted-drift, server: *conflict}
  custom-deleted: {base: widget, edits: [{merge: {spec: {size: null}}}], client: none kept-drift, server: update reverted-drift}
  custom-keyed-list:
    {base: widget, old: {spec: {parts: [{id: a}]}}, new: {spec: {parts: [{id: b}]}}, edits: [{merge: {spec: {parts: [{id: a}, {id: hand}]}}}],
     client: update added removed reverted-drift, server: update added kept-drift removed}
  custom-atomic-list:
    {base: widget, old: {spec: {steps: [a]}}, new: {spec: {steps: [b]}}, edits: [{merge: {spec: {steps: [a, hand]}}}],
     client: update reverted-drift, server: *conflict}
  string-data-dropped: {base: secret, both: {stringData: {b: b}}, old: {stringData: {a: a}}, client: none lingers, server: none lingers}
  string-data-edited: {base: secret, both: {stringData: {a: a}}, edits: [*edit-key], client: update reverted-drift, server: update reverted-drift}
  account-dropped: {base: deployment, old: {spec: {template: {spec: {serviceAccountName: a}}}}, client: none lingers, server: none lingers}
  equal-quantities:
    base: deployment
    old: {spec: {template: {spec: {containers: {resources: {limits: {cpu: 1000m, memory: 0.5Gi}, requests: {cpu: 0.1, memory: 1000000}}}}}}}
    new: {spec: {template: {spec: {containers: {resources: {limits: {cpu: 1, memory: 512Mi}, requests: {cpu: 100m, memory: 1M}}}}}}}
    client: none
    server: none
  controller-owned:
    {base: daemon, edits: [{merge: {metadata: {annotations: {deployment.kubernetes.io/revision: "3"}}}}], client: none, server: none}
  reordered:
    base: deployment
    old: {spec: {template: {spec: {initContainers: [{name: a, image: a}, {name: b, image: b}]}}}}
    new: {spec: {template: {spec: {initContainers: [{name: b, image: b}, {name: a, image: a}]}}}}
    client: update reordered
    server: update reordered
  selector-replaced:
    {base: budget, both: {spec: {selector: {matchLabels: {a: b}}}}, edits: [{merge: {spec: {selector: {matchLabels: {hand: x}}}}}],
     client: update reverted-drift, server: *conflict}
  node-ports-dropped: {base: service, old: {spec: {type: LoadBalancer}}, client: update defaulted, server: update defaulted}

shared:
  edited-to-new-value:
    {base: secret, old: *one-key, new: {data: {a: aGFuZA==}}, edits: [*edit-key], server: none already-applied, back: *conflict}

removal:
  arrives: {base: config, old: absent, client: create, server: create}
  leaves: {base: config, new: absent, client: delete, server: delete}
  leaves-renamed: {base: config, new: absent, edits: [{merge: {metadata: {annotations: {meta.helm.sh/release-name: other}}}}], client: delete, server: delete}
  leaves-gone: {base: config, new: absent, edits: [delete], client: none, server: none}
  kept: {base: config, old: &keep {metadata: {annotations: {helm.sh/resource-policy: keep}}}, new: absent, client: keep, server: keep}
  kept-by-hand: {base: config, new: absent, edits: [{merge: *keep}], client: keep, server: keep}
  keep-removed-by-hand:
    {base: config, old: *keep, new: absent, edits: [{merge: {metadata: {annotations: {helm.sh/resource-policy: null}}}}], client: delete, server: delete}

replacing:
  edits-lost: {base: secret, both: *one-key, edits: [*add-key], client: update reverted-drift}
  custom-edits-lost: {base: widget, edits: [*resize], client: update reverted-drift}
  address-kept: {base: service, both: {spec: {type: NodePort}}, client: none}
  still-fixed: {base: deployment, new: &selector {spec: {selector: {matchLabels: {tier: b}}}}, client: update added !immutable-field}

refused:
  selector: {base: deployment, new: *selector, client: &added update added !immutable-field, server: *added}
  daemon-selector: {base: daemon, new: *selector, client: *added, server: *added}
  service-name: {base: stateful, new: {spec: {serviceName: s}}, client: *added, server: *added}
  claim-template:
    base: stateful
    both: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}}
    new: {spec: {volumeClaimTemplates: {spec: {resources: {requests: {storage: 3Gi}}}}}}
    client: &changed update changed !immutable-field
    server: *changed
  stateful-free: {base: stateful, both: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}}, new: *two, client: update changed}
  job-template: {base: job, new: {spec: {template: {spec: {containers: {image: "app:2"}}}}}, client: *changed, server: *changed}
  job-free: {base: job, new: {spec: {backoffLimit: 1}}, client: update changed, server: update changed}
  headless: {base: service, new: {spec: {clusterIP: None}}, client: *changed, server: *changed}
  empty-address: {base: service, both: {spec: {clusterIP: ""}}, client: none, server: none}
  claim-shrunk: {base: claim, new: {spec: {resources: {requests: {storage: 1Gi}}}}, client: *changed, server: *changed}
  claim-unbound: {base: claim, new: {spec: {resources: {requests: {storage: 3Gi}}}}, client: *changed, server: *changed}
  claim-class: {base: claim, old: {spec: {storageClassName: a}}, new: {spec: {storageClassName: b}}, client: *changed, server: *changed}
  role-ref: {base: binding, new: {roleRef: {name: b}}, client: *changed, server: *changed}
  secret-type: {base: secret, new: {type: example.com/x}, client: *changed, server: *changed}
  frozen-secret: {base: secret, both: {immutable: true}, new: {stringData: {a: a}}, client: *added, server: *added}
  frozen-config: {base: config, both: {immutable: true}, new: {data: {a: a}}, client: *added, server: *added}
  custom-rule: {base: widget, old: {spec: {serial: a}}, new: {spec: {serial: b}}, client: *changed, server: *changed}
  unknown-field: {base: deployment, new: {spec: {replica: 2}}, client: none, server: update !unknown-field}
  custom-unknown-field: {base: widget, new: {spec: {shape: round}}, client: none, server: update !unknown-field}
  custom-null: {base: widget, new: {spec: {colour: null}}, client: none, server: update !invalid}
  custom-null-defaulted: {base: widget, new: {spec: {mode: null}}, client: none, server: none}
  custom-emptied: {base: widget, old: {spec: {free: {a: b}}}, new: {spec: {free: {}}}, client: update removed, server: update removed !invalid}
  wrong-type: {base: config, new: {data: {port: 80}}, client: update added !invalid, server: update added !invalid}
  recreate: {base: deployment, new: {spec: {strategy: {type: Recreate}}}, client: update changed, server: update changed !invalid}
  two-handlers:
    base: deployment
    edits: [{strategic: {spec: {template: {spec: {containers: [{name: main, livenessProbe: {exec: {command: [x]}}}]}}}}}]
    new: {spec: {template: {spec: {containers: {livenessProbe: {tcpSocket: {port: 80}}}}}}}
    client: update added kept-drift !invalid

flags:
  any: {base: secret, new: *one-key, either: update added !flags}

adoption:
  ours: {base: config}
  stranger:
    {base: config, old: absent, new: {data: {a: a}}, existing: {data: {extra: x}}, edits: [create],
     plain: update added !ownership, client: update added, server: update added}
  marked:
    base: config
    old: absent
    new: {data: {a: chart}}
    existing:
      metadata: {labels: {app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: $release, meta.helm.sh/release-namespace: $release}}
      data: {a: hand}
    edits: [create]
    client: update changed
    server: *conflict
  custom-stranger:
    {base: widget, old: absent, existing: {spec: {size: 9}}, edits: [create], client: none not-applied, install: update added changed}

repeated:
  two-variables:
    base: deployment
    new: {spec: {template: {spec: {containers: {env: [{name: A, value: a}, {name: A, value: b}]}}}}}
    client: create
    server: create !duplicate-key

one-key:
  second-protocol:
    base: service
    new: {spec: {ports: [{name: web, port: 80, protocol: TCP}, {name: udp, port: 80, protocol: UDP}]}}
    client: none not-applied
  repeated-variable:
    base: deployment
    old: {spec: {template: {spec: {containers: {env: [{name: A, value: a}]}}}}}
    new: {spec: {template: {spec: {containers: {env: [{name: A, value: a}, {name: B, value: b}, {name: A, value: c}]}}}}}

nulls:
  custom-null: {base: widget, new: {spec: {colour: null}}, server: create !invalid}

rollback:
  ours: {base: config}
  left-behind: {base: config, old: *keep, new: absent, three: update !ownership, four: none}

kinds:
  cron:
    base: blank
    both: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}}
    new: {spec: {jobTemplate: {spec: {backoffLimit: 0}}}}
    either: update added
  autoscaler:
    base: blank
    both:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 3, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}
    either: none
  network:
    {base: blank, both: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}, egress: [{}], ingress: [{ports: [{port: 80}]}]}}, either: none}
  ingress:
    base: blank
    both:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      spec: {rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}]}
    new: {spec: {rules: {host: b.example.com}}}
    either: update changed
  limits:
    {base: blank, both: {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 2}, min: {memory: 1Mi}}]}}, either: none}
  quota: {base: blank, both: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {services: 1e3, requests.storage: 1.5e9}}}, either: none}
  storage: {base: blank, both: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a}, new: {parameters: {a: b}}, either: *added}
  priority: {base: blank, both: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1, globalDefault: false}, new: {value: 2}, either: *changed}
  ingress-class:
    {base: blank, both: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: a.io/a}}, new: {spec: {controller: a.io/b}}, either: *changed}
  runtime: {base: blank, both: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}, new: {handler: b}, either: *changed}
  driver: {base: blank, both: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}}, new: {spec: {attachRequired: false}}, either: *changed}
  space: {base: blank, both: {apiVersion: v1, kind: Namespace}, new: {metadata: {labels: {a: b}}}, either: update added}
  account: {base: blank, both: {apiVersion: v1, kind: ServiceAccount, secrets: [{name: a}]}, new: {secrets: [{name: b}]}}
  finalized: {base: config, old: {metadata: {finalizers: [a.io/a, a.io/b]}}, new: {metadata: {finalizers: [a.io/c, a.io/b]}}}
  external: {base: service, new: {spec: {type: ExternalName, externalName: a.example.com}}}
  local: {base: service, old: {spec: {type: LoadBalancer, externalTrafficPolicy: Local}}, new: {spec: {type: NodePort}}}
  same-port: {base: service, new: {spec: {ports: [{name: web, port: 80}, {name: quic, port: 80, protocol: UDP}]}}}
  host-network:
    base: daemon
    both: {spec: {template: {spec: {hostNetwork: true, containers: {ports: [{containerPort: 80}]}, volumes: [{name: a, hostPath: {path: /a}}]}}}}
    either: none
