controllerManager:
  featureGates:
    - {name: SparkApplicationIntegration, enabled: true}
    # The test cluster has no aggregation layer.
    - {name: VisibilityOnDemand, enabled: false}
  manager:
    image: {tag: latest}
    podSecurityContext: {runAsUser: 65532}
    resources: {requests: {cpu: 100m}}
managerConfig:
  controllerManagerConfigYaml: |-
    apiVersion: config.kueue.x-k8s.io/v1beta2
    kind: Configuration
    integrations:
      frameworks: [batch/job, sparkoperator.k8s.io/sparkapplication]
