apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: linux}
spec:
  nodeLabels: {kubernetes.io/os: linux}
  tolerations: [{key: example.com/spot, operator: Exists, effect: NoSchedule}]
---
# It has room for one driver and its executor.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: shared}
spec:
  namespaceSelector: {}
  preemption: {withinClusterQueue: LowerPriority}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors:
        - name: linux
          resources: [{name: cpu, nominalQuota: 200m}, {name: memory, nominalQuota: 1792Mi}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: WorkloadPriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: team}
spec: {clusterQueue: shared}
