{{- /* Checks that need a clearer message than the schema can give. This file renders nothing. */}}
{{- with .Values }}
{{- if not .image.repository }}
{{- fail "image.repository is empty: push an image with `make image IMAGE=REPOSITORY:TAG`, then set image.repository and image.tag" }}
{{- end }}

{{- /* Only a real cluster lists kinds, so `helm template` and `helm lint` pass. */}}
{{- $apis := $.Capabilities.APIVersions }}
{{- if $apis.Has "apps/v1/Deployment" }}
{{- if and (eq .certs.provider "cert-manager") (not ($apis.Has "cert-manager.io/v1")) }}
{{- fail "certs.provider is cert-manager, but this cluster has no cert-manager.io/v1 API: install cert-manager first, or let Usher manage its own certificate with --set certs.provider=self" }}
{{- end }}
{{- if and .spark.ingress.gateway (eq (include "usher.mode" .spark) "full") (not ($apis.Has "gateway.networking.k8s.io/v1/HTTPRoute")) }}
{{- fail "spark.ingress.gateway is set, but this cluster has no HTTPRoute of gateway.networking.k8s.io/v1: install the Gateway API first, or unset the value" }}
{{- end }}
{{- if and (or .monitoring.serviceMonitor.enabled .monitoring.alerts.enabled) (not ($apis.Has "monitoring.coreos.com/v1")) }}
{{- fail "this cluster has no monitoring.coreos.com/v1 API: install the Prometheus Operator first, or turn off monitoring.serviceMonitor.enabled and monitoring.alerts.enabled" }}
{{- end }}
{{- end }}

{{- if eq .certs.provider "secret" }}
{{- if not .certs.secretName }}
{{- fail "certs.provider is secret, but certs.secretName is empty: name the TLS Secret" }}
{{- end }}
{{- if not (or .certs.caBundle .webhooks.annotations) }}
{{- fail "certs.provider is secret, but the API server has no root to trust: use --set-file certs.caBundle=ca.crt, or put your CA injector's annotation in webhooks.annotations" }}
{{- end }}
{{- end }}

{{- with .spark.ingress }}
{{- if and .gateway (or .className .tlsSecret) }}
{{- fail "spark.ingress.gateway cannot be combined with spark.ingress.className or spark.ingress.tlsSecret: set those on the Gateway" }}
{{- end }}
{{- end }}

{{- if and .networkPolicy.enabled (not .networkPolicy.apiServer) }}
{{- fail "networkPolicy.apiServer is empty, which would block the API server: list its addresses, as [{ipBlock: {cidr: 10.0.0.0/28}}]" }}
{{- end }}

{{- $ports := list (include "usher.port" $ | int) (int .metricsPort) (int .healthPort) }}
{{- if ne (len (uniq $ports)) 3 }}
{{- fail (printf "port, metricsPort and healthPort are %v: they must all be different" $ports) }}
{{- end }}
{{- if has (include "usher.dbManagerPort" $ | int) $ports }}
{{- fail (printf "experiments.dbManager.port must be none of port, metricsPort and healthPort, which are %v" $ports) }}
{{- end }}
{{- if and .hostNetwork (has 10250 $ports) }}
{{- fail "with hostNetwork, the kubelet uses port 10250: choose another, such as 9443" }}
{{- end }}
{{- end }}
