# A minimal PySpark application. Usher fills in the mode, the restart policy, cores and memory.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pi
spec:
  type: Python
  sparkVersion: 4.1.2
  image: registry.example/spark:4.1.2
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  arguments: ["10"]
  driver:
    # The driver creates its executors, so it needs a ServiceAccount that may manage pods.
    serviceAccount: spark
  executor:
    instances: 2
