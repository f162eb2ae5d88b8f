{{- define "usher.spark.args" -}}
{{ include "usher.componentArgs" (list . "spark") }}
{{- with .Values.spark }}
{{- if eq (include "usher.mode" .) "full" }}
- --spark-start-timeout={{ .startTimeout }}
- --spark-ui-service={{ .uiService }}
- --spark-driver-ingress={{ .ingress.driverPorts }}
{{ include "usher.arg" (list "spark-pod-group-schedulers" (join "," .podGroupSchedulers)) }}
{{ include "usher.arg" (list "spark-allow-service-types" (join "," .allow.serviceTypes)) }}
{{ include "usher.arg" (list "spark-allow-service-annotations" (join "," .allow.serviceAnnotations)) }}
{{ include "usher.arg" (list "spark-allow-ingress-annotations" (join "," .allow.ingressAnnotations)) }}
{{- range $flag, $value := dict "batch-scheduler" .batchScheduler "ingress-url-format" .ingress.urlFormat "ingress-class" .ingress.className "ingress-tls-secret" .ingress.tlsSecret }}
{{- if $value }}
{{ include "usher.arg" (list (print "spark-" $flag) $value) }}
{{- end }}
{{- end }}
{{- range $key, $value := .ingress.annotations }}
{{ include "usher.arg" (list "spark-ingress-annotation" (print $key "=" $value)) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "usher.spark.rules" }}
{{- if eq (include "usher.mode" .Values.spark) "full" }}
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications]
  verbs: [get, list, watch, create, delete]
- apiGroups: [sparkoperator.k8s.io]
  resources: [scheduledsparkapplications]
  verbs: [get, list, watch]
- apiGroups: [sparkoperator.k8s.io]
  resources:
    - sparkapplications/status
    - sparkapplications/finalizers
    - scheduledsparkapplications/status
    - scheduledsparkapplications/finalizers
  verbs: [update]
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, delete]
- apiGroups: [""]
  resources: [services, configmaps, persistentvolumeclaims]
  verbs: [get, list, create, delete]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  {{- /* Usher still deletes the Ingresses that it created before they were turned off. */}}
  verbs: [get, list, delete{{ if or .Values.spark.ingress.urlFormat .Values.spark.ingress.driverPorts }}, create{{ end }}]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, create, delete]
- apiGroups: [scheduling.volcano.sh, scheduling.x-k8s.io]
  resources: [podgroups]
  verbs: [get, create, delete]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
{{- end }}
{{- end }}

{{- define "usher.spark.clusterRules" }}
{{- end }}
