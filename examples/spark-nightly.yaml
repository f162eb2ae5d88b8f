# Runs every night at 02:00 Lisbon time. Runs never overlap, and a failed run is retried twice.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: ScheduledSparkApplication
metadata:
  name: nightly
spec:
  schedule: "0 2 * * *"
  timeZone: Europe/Lisbon
  concurrencyPolicy: Forbid
  successfulRunHistoryLimit: 3
  template:
    type: Python
    sparkVersion: 4.1.2
    image: registry.example/spark:4.1.2
    mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
    restartPolicy:
      type: OnFailure
      onFailureRetries: 2
    driver:
      serviceAccount: spark
    executor:
      instances: 2
