# `make generate` writes values.schema.json and docs/reference/values.md from this file.
# A value has the type of its default, unless its "@schema" line says otherwise.

image:
  # The repository that `make image` pushed Usher's image to, without the tag. Required.
  repository: ""
  # The image's tag. Empty means the chart's `appVersion`.
  # @schema {type: [string, integer]}
  tag: ""
  # Pins the image, as `sha256:...`.
  # @schema {pattern: "^(sha256:[0-9a-f]{64})?$"}
  digest: ""
  # When the kubelet pulls the image.
  # @schema {enum: [Always, IfNotPresent, Never]}
  pullPolicy: IfNotPresent
  # Names of the pull Secrets for the image, in Usher's namespace.
  # @schema {items: {type: string}}
  pullSecrets: []

placement:
  # `on` gives pods the architecture affinity that their images allow. `audit` only reports what it would do.
  # YAML reads a bare on or off as a boolean, so `true` means `on` and `false` means `off`.
  # @schema {type: [string, boolean], enum: ["on", audit, "off", true, false]}
  mode: "on"
  # The only namespaces whose pods are placed. Empty means all.
  # @schema {$ref: "#/definitions/namespaces"}
  namespaces: []
  # Namespaces whose pods are never placed, in addition to `kube-system` and Usher's own.
  # @schema {$ref: "#/definitions/namespaces"}
  excludeNamespaces: []
  # The architectures of the cluster's nodes. A pod whose images run on all of them gets no required affinity.
  # Empty means amd64, arm64 and any other seen on a Node. `all` always writes the full list that the images support.
  # @schema {type: [string, array], anyOf: [{enum: [all]}, {type: array, items: {type: string, pattern: "^[a-z0-9_-]+$"}}]}
  architectures: []
  # Weights from 1 to 100 for the architectures that a pod can run on: `{arm64: 100, amd64: 10}`.
  # The namespace annotation `usher.dev/weight` replaces them.
  # @schema {additionalProperties: {type: integer, minimum: 1, maximum: 100}}
  weight: {}
  # Architectures to assume, without a lookup, for images that match a glob. The first match applies: `["registry.example/data/*=ignore", "legacy:*=amd64"]`.
  # @schema {items: {type: string, pattern: "^[^=]+=[^=]+$"}}
  imageOverrides: []
  # The architecture to assume for an image that cannot be looked up. Empty means that such an image is left out of the decision.
  fallbackArch: ""
  # Add a toleration for the taint `kubernetes.io/arch=arm64:NoSchedule` to pods whose images all run on arm64.
  tolerateArm: false
  # How long admission waits for a registry before it gates the pod.
  # @schema {$ref: "#/definitions/duration"}
  lookupBudget: 500ms
  # How long a pod may stay gated.
  # @schema {$ref: "#/definitions/duration"}
  gateDeadline: 60s
  # A pull Secret to try for every pod, on the hosts that it lists: `NAME` in Usher's namespace, or `NAMESPACE/NAME`.
  globalPullSecret: ""
  # Registries that Usher logs in to with its workload identity, by exact host: `{europe-docker.pkg.dev: gar}`.
  # @schema {additionalProperties: {enum: [ecr, gar, acr]}}
  registryIdentities: {}
  # The only registries that Usher contacts. `*` matches part of a name. Empty means any.
  # @schema {items: {type: string}}
  allowedRegistries: []
  # Mirrors to try, in order, before a registry: `{docker.io: [mirror.example.com/hub]}`.
  # @schema {additionalProperties: {type: array, items: {type: string}}}
  registryMirrors: {}
  # A ConfigMap in Usher's namespace, or a list of them, whose keys hold additional CA certificates for registries.
  # @schema {type: [string, array], items: {type: string, minLength: 1}}
  registryCAConfigMap: ""
  # Where Usher may read the pull Secrets that a pod names: `all` placed namespaces, `none`, or a list of namespaces.
  # @schema {type: [string, array], anyOf: [{enum: [all, none]}, {$ref: "#/definitions/namespaces"}]}
  pullSecrets: all
  # Registries, as `HOST:PORT`, that use plain HTTP or have a loopback address.
  # @schema {items: {type: string}}
  insecureRegistries: []
  # How long the API server waits for placement before it admits the pod unchanged.
  # @schema {minimum: 1, maximum: 30}
  timeoutSeconds: 3

spark:
  # `full` runs SparkApplications. `admission` defaults and validates them for the Spark operator to run. `audit` only warns.
  # @schema {$ref: "#/definitions/workloadMode"}
  mode: full
  # The only namespaces in which Usher handles SparkApplications. Empty means all.
  # @schema {$ref: "#/definitions/namespaces"}
  namespaces: []
  # How long a driver may be stuck on its node before the attempt fails. `0s` means no timeout.
  # @schema {$ref: "#/definitions/duration"}
  startTimeout: 30m
  # A partial application spec for all applications, such as `{sparkConf: {spark.eventLog.enabled: "true"}}`. It applies in `full` mode.
  # A namespace's ConfigMap `usher-spark-defaults` outranks it, and the application outranks both.
  defaults: {}
  # Read the end of a failed driver's log, and put the cause in the application's status. Anyone who can read the status then sees those lines.
  readDriverLogs: true
  # Address of a finished run on your history server, such as `https://history.example.com/history/{{$appId}}`. It gives `status.historyURL`.
  historyURLFormat: ""
  # For applications on Spark 4.2 or later, create the NetworkPolicy that `spark-submit` does. Only the application's own pods can then reach its executors.
  networkPolicy: false
  # Create a Service for each driver's web UI.
  uiService: true
  ingress:
    # Address of each application's UI, such as `{{$appName}}.spark.example.com`. Empty means that no Ingress is created.
    urlFormat: ""
    # Create HTTPRoutes for this Gateway in place of Ingresses: `NAMESPACE/NAME` or `NAMESPACE/NAME/LISTENER`.
    # @schema {pattern: "^([a-z0-9.-]+(/[a-z0-9.-]+){1,2})?$"}
    gateway: ""
    # The class of those Ingresses.
    className: ""
    # Annotations of those Ingresses, such as for authentication. An application cannot change them.
    # @schema {$ref: "#/definitions/strings"}
    annotations: {}
    # The TLS Secret of those Ingresses, in the application's namespace. It replaces an application's `ingressTLS`.
    tlsSecret: ""
    # Also create the Ingresses that an application asks for in `driverIngressOptions`.
    driverPorts: false
  allow:
    # The Service types, in addition to `ClusterIP`, that an application may ask for.
    # @schema {items: {enum: [ClusterIP, NodePort, LoadBalancer]}}
    serviceTypes: []
    # The annotation keys that an application may put on its Services. A `*` at the end matches any suffix.
    # @schema {items: {type: string}}
    serviceAnnotations: ["*"]
    # The annotation keys that an application may put on its Ingresses. Many annotations can turn authentication off, so list only those you need.
    # @schema {items: {type: string}}
    ingressAnnotations: []
  # The gang scheduler for applications that do not name one.
  batchScheduler: ""
  # Schedulers that read scheduler-plugins' PodGroups.
  # @schema {items: {type: string}}
  podGroupSchedulers: [kube-scheduler, scheduler-plugins-scheduler]
  drivers:
    # Existing namespaces that get a ServiceAccount and Role for Spark drivers. Helm never deletes these, since running drivers need them.
    # @schema {$ref: "#/definitions/namespaces"}
    namespaces: []
    # The name of that ServiceAccount.
    # @schema {minLength: 1}
    serviceAccount: spark
    # Annotations of that ServiceAccount, such as for a cloud workload identity.
    # @schema {$ref: "#/definitions/strings"}
    annotations: {}

experiments:
  # `full` runs Experiments. `admission` defaults and validates them for Katib to run. `audit` only warns.
  # @schema {$ref: "#/definitions/workloadMode"}
  mode: full
  # The only namespaces in which Usher handles Experiments. Empty means all.
  # @schema {$ref: "#/definitions/namespaces"}
  namespaces: []
  # Admit an Experiment only if its submitter may create its trials' kind and read its template's ConfigMap.
  authorizeSubmitter: true
  # Users that this check leaves out, because they check their own users. Katib's UI is `system:serviceaccount:kubeflow:katib-ui`.
  # @schema {items: {type: string, pattern: '^[^,"]+$'}}
  trustedSubmitters: []
  # The maximum number of trial logs that are streamed at the same time. The others are polled.
  # @schema {minimum: 1}
  maxLogStreams: 200
  # Algorithms that run as Katib's suggestion services, each name with its image. One replaces a built-in algorithm of its name. `enas: ""` removes that one.
  # @schema {type: object, additionalProperties: {type: string, pattern: '^[^,\s]*$'}, propertyNames: {pattern: '^[a-z0-9]([-a-z0-9]{0,20}[a-z0-9])?$'}}
  algorithms: {enas: "ghcr.io/kubeflow/katib/suggestion-enas:v0.19.0"}
  # The memory of each pod of such a service.
  # @schema {pattern: '^[0-9]+[MG]i$'}
  algorithmMemory: 1Gi
  # The StorageClass of the volumes that Usher claims for algorithms. `pbt` needs one with ReadWriteMany. Empty means the cluster's default.
  storageClass: ""
  dbManager:
    # Serve Katib's DB manager on port 6789 of the Service `usher`. The Push and Custom collectors and the SDK's `get_trial_metrics` need it.
    enabled: false
    # The port on which the pods serve it.
    # @schema {minimum: 1024, maximum: 65535}
    port: 6789
    # Adds the Service `katib-db-manager` in this namespace, which must exist. Katib's SDK dials the one in `kubeflow`.
    serviceNamespace: ""
    # The cluster's DNS domain, by which that Service points to Usher's.
    clusterDomain: cluster.local
    # Service accounts whose pods may read the metrics of any namespace. Katib's UI is `system:serviceaccount:kubeflow:katib-ui`.
    # @schema {items: {type: string, pattern: '^system:serviceaccount:[a-z0-9-]+:[a-z0-9.-]+$'}}
    readers: []
  # The kinds that a trial's job may have. Usher gets permission to create each kind, and to read the kinds under `via`, which are the owners between the job and its pods.
  # @schema {minItems: 1, items: {type: object, additionalProperties: false, required: [group, kind, resource], properties: {group: {type: string}, kind: {type: string}, resource: {type: string}, via: {type: array, items: {type: object, additionalProperties: false, required: [group, resource], properties: {group: {type: string}, resource: {type: string}}}}}}}
  trialKinds:
    - {group: batch, kind: Job, resource: jobs}
    - {group: sparkoperator.k8s.io, kind: SparkApplication, resource: sparkapplications}
    - {group: kubeflow.org, kind: TFJob, resource: tfjobs}
    - {group: kubeflow.org, kind: PyTorchJob, resource: pytorchjobs}
    - {group: kubeflow.org, kind: XGBoostJob, resource: xgboostjobs}
    - {group: kubeflow.org, kind: MPIJob, resource: mpijobs, via: [{group: batch, resource: jobs}]}
    - {group: trainer.kubeflow.org, kind: TrainJob, resource: trainjobs, via: [{group: jobset.x-k8s.io, resource: jobsets}, {group: batch, resource: jobs}]}

mirroring:
  # `opt-in` mirrors Endpoints labelled `usher.dev/mirror=true`. `all` replaces a built-in controller that has been turned off.
  # @schema {type: [string, boolean], enum: [opt-in, all, "off", false]}
  mode: opt-in
  # The only namespaces whose Endpoints are mirrored. Empty means all.
  # @schema {$ref: "#/definitions/namespaces"}
  namespaces: []
  # The maximum number of addresses in one EndpointSlice.
  # @schema {minimum: 1, maximum: 1000}
  sliceSize: 100

certs:
  # Who issues the serving certificate: `cert-manager`, `self` (Usher) or `secret` (you).
  # @schema {enum: [cert-manager, self, secret]}
  provider: cert-manager
  # How long each serving certificate is valid, with `cert-manager` (at least 1h) and `self` (10s to 4380h).
  # It is renewed after two thirds of that time.
  # @schema {$ref: "#/definitions/duration"}
  lifetime: 720h
  # With `cert-manager`, your own issuer instead of the chart's CA: `{name: ..., kind: ClusterIssuer}`. It must fill in `ca.crt`.
  # @schema {additionalProperties: false, properties: {name: {type: string}, kind: {type: string}, group: {type: string}}}
  issuerRef: {}
  # With `secret`, the TLS Secret in Usher's namespace. Its certificate must name `usher.NAMESPACE.svc`.
  secretName: ""
  # With `secret`, the PEM CA certificates that the API server uses to verify it. Leave it empty if a CA injector sets them.
  caBundle: ""
  # PEM CA certificates for the API server's client certificate. If this is set, all other clients are rejected.
  clientCA: ""

crds:
  # Install and upgrade the CRDs of each component that is in `full` mode. Uninstalling never removes them.
  install: true

webhooks:
  # How long the API server waits for a webhook other than placement.
  # @schema {minimum: 1, maximum: 30}
  timeoutSeconds: 10
  # Annotations of both webhook configurations.
  # @schema {$ref: "#/definitions/strings"}
  annotations: {}

rbac:
  # Let users with the built-in `view`, `edit` and `admin` roles, or with Kubeflow's, use the kinds of each component in `full` mode.
  aggregate: true

serviceAccount:
  # Annotations of Usher's ServiceAccount, such as for a cloud workload identity.
  # @schema {$ref: "#/definitions/strings"}
  annotations: {}

networkPolicy:
  # Let only the NetworkPolicy peers below reach Usher's pods. It has no effect with `hostNetwork`.
  enabled: false
  # NetworkPolicy peers from which the API server calls, such as `[{ipBlock: {cidr: 10.0.0.0/28}}]`. Required if enabled.
  # @schema {items: {type: object}}
  apiServer: []
  # NetworkPolicy peers that may read the metrics.
  # @schema {items: {type: object}}
  metrics: []

monitoring:
  serviceMonitor:
    # Create a ServiceMonitor for the Prometheus Operator.
    enabled: false
    # How often to scrape.
    # @schema {$ref: "#/definitions/duration"}
    interval: 30s
    # Labels that your Prometheus uses to select it.
    # @schema {$ref: "#/definitions/strings"}
    labels: {}
  alerts:
    # Create a PrometheusRule with Usher's alerts.
    enabled: false
    # Labels that your Prometheus uses to select it.
    # @schema {$ref: "#/definitions/strings"}
    labels: {}
  dashboard:
    # Create a ConfigMap that holds a Grafana dashboard.
    enabled: false
    # Labels that Grafana's sidecar uses to find it.
    # @schema {$ref: "#/definitions/strings"}
    labels: {grafana_dashboard: "1"}

hooks:
  # Run the hook Jobs. They check `spark.defaults`, make an install or upgrade wait until admission works, and clean up after an uninstall.
  enabled: true
  # The timeout of the Jobs that wait and clean up. Keep it below Helm's `--timeout`, so that you see the Job's own error.
  # @schema {$ref: "#/definitions/duration"}
  timeout: 4m

log:
  # The lowest severity to log.
  # @schema {enum: [debug, info, warn, error]}
  level: info
  # The format of the log.
  # @schema {enum: [json, text]}
  format: json

# The number of pods. Each serves admission, and the leader also runs the controllers. With more than one, the chart adds a PodDisruptionBudget.
# @schema {minimum: 0}
replicas: 2
# Use the node's network, for API servers that cannot reach pods. Each replica then needs its own node, and an upgrade needs one extra node.
hostNetwork: false
# The webhook's port. The default is 10250, which private GKE control planes can reach. With `hostNetwork` it is 9443, because the kubelet uses 10250.
# @schema {type: [integer, "null"], minimum: 1024, maximum: 65535}
port: null
# The port of `/metrics`.
# @schema {minimum: 1024, maximum: 65535}
metricsPort: 8080
# The port of `/healthz` and `/readyz`.
# @schema {minimum: 1024, maximum: 65535}
healthPort: 8081
# How long a stopping pod keeps serving, so that the cluster has time to stop sending it requests.
# @schema {minimum: 0, maximum: 300}
shutdownDelaySeconds: 10
# The maximum number of requests per second that Usher sends to the API server. If it is not set, the server's default applies.
# @schema {type: [integer, "null"], minimum: 1}
kubeAPIQPS: null
# Requests and limits. There is no CPU limit, because throttling would delay every pod's admission.
# @schema {type: object}
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}
# The pods' priority. `system-cluster-critical` suits most clusters, but some allow it only under a ResourceQuota.
priorityClassName: ""
# The pods' security context. It sets no user ID, so it works unchanged on OpenShift.
# @schema {type: object}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
# Labels that a node must have to run Usher and its hooks.
# @schema {$ref: "#/definitions/strings"}
nodeSelector: {kubernetes.io/os: linux}
# Tolerations of the pods of Usher and its hooks.
# @schema {items: {type: object}}
tolerations: []
# The affinity of those pods.
affinity: {}
# Replaces the default, which prefers to spread the replicas over nodes and zones.
# @schema {items: {type: object}}
topologySpreadConstraints: []
# Additional labels for the server's pods.
# @schema {$ref: "#/definitions/strings"}
podLabels: {}
# Additional annotations for the server's pods.
# @schema {$ref: "#/definitions/strings"}
podAnnotations: {}
# Additional flags for the server. They are added after all other flags.
# @schema {items: {type: string}}
extraArgs: []
# Additional environment variables for the server, such as `HTTPS_PROXY` and `NO_PROXY`.
# @schema {items: {type: object, required: [name]}}
extraEnv: []
# Additional volumes for the server's pods.
# @schema {items: {type: object, required: [name]}}
extraVolumes: []
# Additional volume mounts for the server.
# @schema {items: {type: object, required: [name, mountPath]}}
extraVolumeMounts: []
