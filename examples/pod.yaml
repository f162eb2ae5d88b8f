# The web image is built for amd64 and arm64, and the agent image only for amd64.
# Usher keeps the pod on amd64 nodes, where both can run.
apiVersion: v1
kind: Pod
metadata:
  name: storefront
spec:
  containers:
    - name: web
      image: registry.example/shop/web:1
      resources:
        requests: {cpu: 500m}
    - name: agent
      image: registry.example/vendor/agent:3
      resources:
        requests: {cpu: 100m}
