{{/* After `helm upgrade --reuse-values`, a value that the installed chart lacked is missing. It then has the flag's default. */}}
{{- define "usher.spark.args" -}}
{{ include "usher.componentArgs" (list . "spark") }}
{{- with .Values.spark }}
{{- if eq (include "usher.mode" .) "full" }}
- --spark-start-timeout={{ .startTimeout }}
- --spark-ui-service={{ .uiService }}
- --spark-driver-ingress={{ .ingress.driverPorts }}
{{ include "usher.arg" (list "spark-pod-group-schedulers" (join "," .podGroupSchedulers)) }}
{{- range $name, $allowed := .allow }}
{{ include "usher.arg" (list (print "spark-allow-" (kebabcase $name)) (join "," $allowed)) }}
{{- end }}
{{- range $flag, $value := dict "batch-scheduler" .batchScheduler "ingress-url-format" .ingress.urlFormat "ingress-class" .ingress.className "ingress-tls-secret" .ingress.tlsSecret "gateway" .ingress.gateway "history-url-format" .historyURLFormat }}
{{- if $value }}
{{ include "usher.arg" (list (print "spark-" $flag) $value) }}
{{- end }}
{{- end }}
{{- range $key, $value := .ingress.annotations }}
{{ include "usher.arg" (list "spark-ingress-annotation" (print $key "=" $value)) }}
{{- end }}
{{- if .defaults }}
- --spark-defaults={{ include "usher.spark.defaultsFile" $ }}
{{- end }}
{{- if .networkPolicy }}
- --spark-network-policy=true
{{- end }}
{{- if eq .readDriverLogs false }}
- --spark-driver-logs=false
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/*
spark.defaults travels in a pod's own annotation. So a change rolls the pods, and a replica that restarts reads the text that it started with.
It is JSON because Helm trims YAML, and removes the words "<no value>" from it.
*/}}
{{- define "usher.spark.annotations" }}
{{- if and (eq (include "usher.mode" .Values.spark) "full") .Values.spark.defaults -}}
usher.dev/spark-defaults: {{ toJson .Values.spark.defaults | toJson }}
{{- end }}
{{- end }}

{{- define "usher.spark.volumes" }}
{{- if include "usher.spark.annotations" . }}
- name: spark-defaults
  downwardAPI:
    items:
      - path: spark.defaults
        fieldRef: {apiVersion: v1, fieldPath: "metadata.annotations['usher.dev/spark-defaults']"}
{{- end }}
{{- end }}

{{/* The file has the value's name, so that an error about it does too. */}}
{{- define "usher.spark.defaultsFile" -}}
/etc/usher/spark-defaults/spark.defaults
{{- end }}

{{- define "usher.spark.rules" }}
{{- if eq (include "usher.mode" .Values.spark) "full" }}
{{- $ingress := .Values.spark.ingress }}
{{- $exposes := or $ingress.urlFormat $ingress.driverPorts }}
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications]
  verbs: [get, list, watch, create, delete]
- apiGroups: [sparkoperator.k8s.io]
  resources: [scheduledsparkapplications, sparkconnects]
  verbs: [get, list, watch]
- apiGroups: [sparkoperator.k8s.io]
  resources:
    - sparkapplications/status
    - sparkapplications/finalizers
    - scheduledsparkapplications/status
    - scheduledsparkapplications/finalizers
    - sparkconnects/status
    - sparkconnects/finalizers
  verbs: [update]
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, patch, delete]
{{- if ne .Values.spark.readDriverLogs false }}
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
{{- end }}
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events, limitranges]
  verbs: [list]
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [get]
- apiGroups: [""]
  resources: [services, configmaps, persistentvolumeclaims]
  verbs: [get, list, create, delete]
{{- /* A Connect server's Service keeps its address through an edit. */}}
- apiGroups: [""]
  resources: [services]
  verbs: [watch, update, patch]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  {{- /* Usher still deletes the Ingresses that it created before they were turned off. */}}
  verbs: [get, list, delete{{ if and $exposes (not $ingress.gateway) }}, create{{ end }}]
{{- if $ingress.gateway }}
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes]
  verbs: [get, list, delete{{ if $exposes }}, create{{ end }}]
{{- end }}
{{- if .Values.spark.networkPolicy }}
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, create, delete]
{{- end }}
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
