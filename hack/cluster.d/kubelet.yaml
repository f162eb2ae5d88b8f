# The live tests rely on the default log rotation: at 10 MiB, checked every 10 s.
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509:
    clientCAFile: /var/lib/cluster/pki/ca.crt
clusterDNS: [10.244.0.1]
clusterDomain: cluster.local
# Pods get none of the host's DNS settings.
resolvConf: ""
failSwapOn: false
oomScoreAdj: 0
# The default is a folder of the host's.
volumePluginDir: /var/lib/volume-plugins
