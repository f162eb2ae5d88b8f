# A Scala job with scratch space, a varying number of executors, and a pod template for settings that have no field in the spec.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: group-by
spec:
  type: Scala
  sparkVersion: 4.1.2
  image: registry.example/spark:4.1.2
  mainClass: org.apache.spark.examples.GroupByTest
  mainApplicationFile: local:///opt/spark/examples/jars/spark-examples.jar
  sparkConf:
    spark.io.compression.codec: zstd
  dynamicAllocation:
    enabled: true
    minExecutors: 1
    maxExecutors: 8
  timeToLiveSeconds: 3600
  volumes:
    # Spark spills to each mounted volume whose name starts with spark-local-dir-.
    - name: spark-local-dir-spill
      emptyDir: {sizeLimit: 20Gi}
  driver:
    serviceAccount: spark
    coreRequest: 500m
  executor:
    cores: 2
    memory: 4g
    memoryLimit: 6g
    volumeMounts:
      - {name: spark-local-dir-spill, mountPath: /spill}
    template:
      spec:
        topologySpreadConstraints:
          - maxSkew: 2
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels: {spark-app-name: group-by}
