# Three mistakes that would otherwise show only after submission. Usher denies the application and names all three.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: report
spec:
  type: Scala
  sparkVersion: 4.1.2
  image: registry.example/spark:4.1.2
  mainApplicationFile: local:///opt/app/report.jar # A jar inside the image needs mainClass.
  driver:
    memory: 2Gi # Spark writes 2g.
  executor:
    cores: 2
    coreLimit: "1" # This is below the request, which is cores.
