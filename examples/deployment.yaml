# In a cluster Usher places each pod as it is created, and does not change the Deployment.
# The image runs on amd64 and arm64, so its pods get no affinity.
# `usher check` shows the decision on the template, and `usher report` counts its CPU.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
spec:
  replicas: 4
  selector:
    matchLabels: {app: catalog}
  template:
    metadata:
      labels: {app: catalog}
    spec:
      containers:
        - name: web
          image: registry.example/shop/web:1
          resources:
            requests: {cpu: "1"}
