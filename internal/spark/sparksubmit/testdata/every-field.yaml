# Between them, these specs set every field where nothing outranks it.
- sparkVersion: 4.1.2
  proxyUser: etl
  image: registry.example/spark:4
  imagePullPolicy: Always
  imagePullSecrets: [pull]
  mainClass: example.Main
  mainApplicationFile: local:///app.jar
  arguments: [one]
  sparkConf: {spark.sql.shuffle.partitions: "8"}
  hadoopConf: {fs.defaultFS: "hdfs://namenode"}
  sparkConfigMap: spark-conf
  hadoopConfigMap: hadoop-conf
  serviceAccount: of-flyte
  volumes: [{name: data, emptyDir: {}}]
  nodeSelector: {pool: batch}
  pythonVersion: "3"
  memoryOverheadFactor: "0.7"
  deps:
    jars: [local:///a.jar]
    files: [local:///a.txt]
    pyFiles: [local:///a.py]
    archives: [local:///a.zip]
    packages: ["example:codec:1"]
    excludePackages: ["example:old"]
    repositories: ["https://maven.example"]
  monitoring:
    exposeDriverMetrics: true
    exposeExecutorMetrics: true
    metricsProperties: "*.sink.console.period=5"
    prometheus: {jmxExporterJar: /jmx.jar, port: 9100, portName: metrics, configuration: "rules: []"}
  batchScheduler: volcano
  batchSchedulerOptions: {queue: night, priorityClassName: low, resources: {cpu: "9"}}
  sparkUIOptions: &exposure
    servicePort: 80
    servicePortName: web
    serviceType: NodePort
    serviceAnnotations: {a: b}
    serviceLabels: {a: b}
    ingressAnnotations: {a: b}
    ingressTLS: [{secretName: tls}]
  driverIngressOptions:
    - <<: *exposure
      ingressURLFormat: "{{$appName}}.ports.example"
  dynamicAllocation: {enabled: true, initialExecutors: 2, minExecutors: 1, maxExecutors: 5, shuffleTrackingEnabled: false, shuffleTrackingTimeout: 1000}
  driverPodDisruptionBudget: true
  driver: {hostNetwork: true}
  executor: {hostNetwork: true}

- sparkVersion: 3.5.5
  mainApplicationFile: local:///app.py
  volumes: [{name: data, emptyDir: {}}]
  monitoring:
    exposeDriverMetrics: true
    metricsPropertiesFile: /metrics.properties
    prometheus: {jmxExporterJar: /jmx.jar, configFile: /jmx.yaml}
  driver:
    podName: chosen
    kubernetesMaster: https://proxy.example
    serviceAnnotations: {a: b}
    serviceLabels: {a: b}
    <<: &role
      template: {spec: {runtimeClassName: sandbox}}
      cores: 2
      coreRequest: 500m
      coreLimit: "3"
      memory: 2g
      memoryOverhead: 600m
      memoryLimit: 5g
      gpu: {name: nvidia.com/gpu, quantity: 1}
      customResources: {limits: {ephemeral-storage: 1Gi}}
      image: registry.example/role:1
      javaOptions: -Da=b
      configMaps: [{name: settings, path: /settings}]
      secrets: [{name: cloud, path: /cloud, secretType: GCPServiceAccount}]
      env: [{name: A, value: b}]
      envFrom: [{secretRef: {name: all}}]
      envVars: {B: c}
      envSecretKeyRefs: {C: {name: database, key: password}}
      labels: {a: b}
      annotations: {a: b}
      volumeMounts: [{name: data, mountPath: /data}]
      affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}
      tolerations: [{operator: Exists}]
      podSecurityContext: {runAsUser: 185}
      securityContext:
        capabilities: {drop: [ALL]}
        privileged: false
        seLinuxOptions: {level: s0}
        windowsOptions: {runAsUserName: spark}
        runAsUser: 186
        runAsGroup: 186
        runAsNonRoot: true
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        procMount: Default
        seccompProfile: {type: RuntimeDefault}
        appArmorProfile: {type: RuntimeDefault}
        fsGroup: 185
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [7]
        supplementalGroupsPolicy: Strict
        seLinuxChangePolicy: Recursive
        sysctls: [{name: net.core.somaxconn, value: "1024"}]
      schedulerName: other
      sidecars: [{name: shipper, image: registry.example/shipper:1}]
      initContainers: [{name: prepare, image: registry.example/tools:1}]
      nodeSelector: {disk: ssd}
      nodeName: node-1
      dnsConfig: {searches: [corp.example]}
      dnsPolicy: Default
      terminationGracePeriodSeconds: 90
      serviceAccount: of-role
      hostAliases: [{ip: 192.0.2.1, hostnames: [db]}]
      shareProcessNamespace: true
      lifecycle: {preStop: {exec: {command: [drain]}}}
      ports: [{name: admin, protocol: UDP, containerPort: 9000}]
      priorityClassName: high
  executor:
    <<: *role
    instances: 3
    deleteOnTermination: false
