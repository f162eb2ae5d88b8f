---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: https://github.com/kubeflow/spark-operator/pull/1298
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sparkconnects.sparkoperator.k8s.io
spec:
  group: sparkoperator.k8s.io
  names:
    kind: SparkConnect
    listKind: SparkConnectList
    plural: sparkconnects
    shortNames:
    - sparkconn
    singular: sparkconnect
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.state
      name: Status
      type: string
    - jsonPath: .status.server.podName
      name: PodName
      type: string
    - jsonPath: .status.executors.running
      name: Executors
      priority: 1
      type: integer
    - jsonPath: .status.conditions[?(@.type=="ServerPodReady")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: SparkConnect keeps a Spark Connect server running, to which clients
          such as notebooks send queries.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: spec describes the server and its executors. Any edit, except
              of the Service, replaces the server.
            properties:
              dynamicAllocation:
                description: dynamicAllocation lets the server change the number of
                  executors.
                properties:
                  enabled:
                    description: enabled turns dynamic allocation on. Without it the
                      other fields have no effect.
                    type: boolean
                  initialExecutors:
                    description: initialExecutors is the number to start with, if
                      above executor.instances and minExecutors.
                    format: int32
                    type: integer
                  maxExecutors:
                    description: maxExecutors is the number that the driver does not
                      go above.
                    format: int32
                    type: integer
                  minExecutors:
                    description: minExecutors is the number that the driver does not
                      go below.
                    format: int32
                    type: integer
                  shuffleTrackingEnabled:
                    description: shuffleTrackingEnabled keeps executors that hold
                      shuffle data, in place of a shuffle service.
                    type: boolean
                  shuffleTrackingTimeout:
                    description: shuffleTrackingTimeout is how long, in milliseconds,
                      such an executor is kept.
                    format: int64
                    type: integer
                type: object
              executor:
                description: executor describes the executors.
                properties:
                  cores:
                    description: cores is the number of cores that Spark uses, and
                      that the pod requests. Unset, it is 1.
                    format: int32
                    type: integer
                  instances:
                    description: instances is the number of executors. Unset, it is
                      2, unless they are allocated dynamically.
                    format: int32
                    type: integer
                  memory:
                    description: memory is the heap, such as 512m or 2g. The pod requests
                      Spark's overhead too. Unset, it is 1g.
                    type: string
                  template:
                    description: template is a pod template. A server's own requests
                      and limits override those that follow from cores and memory.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              hadoopConf:
                additionalProperties:
                  type: string
                description: hadoopConf holds Hadoop's properties, with or without
                  the prefix spark.hadoop.
                type: object
              image:
                description: image holds Spark, for each role whose template names
                  no image.
                type: string
              server:
                description: server describes the server's pod and Service.
                properties:
                  cores:
                    description: cores is the number of cores that Spark uses, and
                      that the pod requests. Unset, it is 1.
                    format: int32
                    type: integer
                  memory:
                    description: memory is the heap, such as 512m or 2g. The pod requests
                      Spark's overhead too. Unset, it is 1g.
                    type: string
                  service:
                    description: service gives the server's Service its name, labels,
                      annotations, type and ports.
                    properties:
                      apiVersion:
                        type: string
                      kind:
                        type: string
                      metadata:
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                          finalizers:
                            items:
                              type: string
                            type: array
                          labels:
                            additionalProperties:
                              type: string
                            type: object
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                      spec:
                        properties:
                          allocateLoadBalancerNodePorts:
                            type: boolean
                          clusterIP:
                            type: string
                          clusterIPs:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          externalIPs:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          externalName:
                            type: string
                          externalTrafficPolicy:
                            type: string
                          healthCheckNodePort:
                            format: int32
                            type: integer
                          internalTrafficPolicy:
                            type: string
                          ipFamilies:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          ipFamilyPolicy:
                            type: string
                          loadBalancerClass:
                            type: string
                          loadBalancerIP:
                            type: string
                          loadBalancerSourceRanges:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          ports:
                            items:
                              properties:
                                appProtocol:
                                  type: string
                                name:
                                  type: string
                                nodePort:
                                  format: int32
                                  type: integer
                                port:
                                  format: int32
                                  type: integer
                                protocol:
                                  default: TCP
                                  type: string
                                targetPort:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - port
                            - protocol
                            x-kubernetes-list-type: map
                          publishNotReadyAddresses:
                            type: boolean
                          selector:
                            additionalProperties:
                              type: string
                            type: object
                            x-kubernetes-map-type: atomic
                          sessionAffinity:
                            type: string
                          sessionAffinityConfig:
                            properties:
                              clientIP:
                                properties:
                                  timeoutSeconds:
                                    format: int32
                                    type: integer
                                type: object
                            type: object
                          trafficDistribution:
                            type: string
                          type:
                            type: string
                        type: object
                      status:
                        properties:
                          conditions:
                            items:
                              properties:
                                lastTransitionTime:
                                  format: date-time
                                  type: string
                                message:
                                  maxLength: 32768
                                  type: string
                                observedGeneration:
                                  format: int64
                                  minimum: 0
                                  type: integer
                                reason:
                                  maxLength: 1024
                                  minLength: 1
                                  pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                                  type: string
                                status:
                                  enum:
                                  - "True"
                                  - "False"
                                  - Unknown
                                  type: string
                                type:
                                  maxLength: 316
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                                  type: string
                              required:
                              - lastTransitionTime
                              - message
                              - reason
                              - status
                              - type
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - type
                            x-kubernetes-list-type: map
                          loadBalancer:
                            properties:
                              ingress:
                                items:
                                  properties:
                                    hostname:
                                      type: string
                                    ip:
                                      type: string
                                    ipMode:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          error:
                                            maxLength: 316
                                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                                            type: string
                                          port:
                                            format: int32
                                            type: integer
                                          protocol:
                                            type: string
                                        required:
                                        - error
                                        - port
                                        - protocol
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        type: object
                    type: object
                  template:
                    description: template is a pod template. A server's own requests
                      and limits override those that follow from cores and memory.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              sparkConf:
                additionalProperties:
                  type: string
                description: sparkConf holds Spark's properties.
                type: object
              sparkVersion:
                description: sparkVersion is the version of Spark in the image, such
                  as 4.1.2.
                type: string
            type: object
          status:
            description: status says whether the server is ready, and why not.
            properties:
              conditions:
                description: conditions are ServerPodReady and, while they hold, Waiting,
                  Restarted and Degraded.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              executors:
                additionalProperties:
                  type: integer
                description: executors counts the executors by the phase of their
                  pod, in lower case.
                type: object
              lastUpdateTime:
                description: lastUpdateTime is when the status last changed.
                format: date-time
                type: string
              server:
                description: server says where the server is.
                properties:
                  podIp:
                    description: podIp is the address of that pod.
                    type: string
                  podName:
                    description: podName names the server's pod.
                    type: string
                  serviceName:
                    description: serviceName names the Service that clients connect
                      to.
                    type: string
                type: object
              startTime:
                description: startTime is when a controller first saw the object.
                format: date-time
                type: string
              state:
                description: state is Ready or NotReady, as the server's pod is.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
