# A Spark Connect server. Clients in the cluster reach it at sc://notebooks-server.NAMESPACE:15002.
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata:
  name: notebooks
spec:
  sparkVersion: 4.1.2
  image: registry.example/spark:4.1.2
  server:
    memory: 1g
    template:
      spec:
        # The server creates its executors, so it needs a ServiceAccount that may manage pods.
        serviceAccountName: spark
  executor:
    instances: 1
    memory: 512m
