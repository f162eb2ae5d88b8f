{{- define "usher.experiments.args" -}}
{{ include "usher.componentArgs" (list . "experiments") }}
{{- if ne (include "usher.mode" .Values.experiments) "off" }}
{{- $kinds := list }}
{{- range .Values.experiments.trialKinds }}
{{- $kinds = append $kinds (printf "%s.%s" .kind .group | trimSuffix ".") }}
{{- end }}
{{ include "usher.arg" (list "trial-kinds" (join "," $kinds)) }}
{{ include "usher.arg" (list "collector-image" (include "usher.image" .)) }}
- --authorize-submitter={{ .Values.experiments.authorizeSubmitter }}
{{- with .Values.experiments.trustedSubmitters }}
{{ include "usher.arg" (list "trusted-submitters" (join "," .)) }}
{{- end }}
- --max-log-streams={{ int .Values.experiments.maxLogStreams }}
{{ include "usher.arg" (list "algorithms" (include "usher.experiments.algorithms" .)) }}
{{- with .Values.experiments.algorithmMemory }}
- --algorithm-memory={{ . }}
{{- end }}
{{- with .Values.experiments.storageClass }}
{{ include "usher.arg" (list "algorithm-storage-class" .) }}
{{- end }}
{{- end }}
{{- if include "usher.dbManagerPort" . }}
- --db-manager
- --db-manager-bind-address=:{{ include "usher.dbManagerPort" . }}
{{- with .Values.experiments.dbManager.readers }}
{{ include "usher.arg" (list "db-manager-readers" (join "," .)) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "usher.experiments.algorithms" }}
{{- $entries := list }}
{{- range $name, $image := .Values.experiments.algorithms }}
{{- if $image }}
{{- $entries = append $entries (printf "%s=%s" $name $image) }}
{{- end }}
{{- end }}
{{- join "," $entries }}
{{- end }}

{{- /* Prints nothing if the DB manager is not served. Values that are reused from an earlier release may lack these. */}}
{{- define "usher.dbManagerPort" }}
{{- if and (dig "dbManager" "enabled" false .Values.experiments) (eq (include "usher.mode" .Values.experiments) "full") }}
{{- .Values.experiments.dbManager.port | default 6789 | int }}
{{- end }}
{{- end }}

{{- define "usher.experiments.rules" }}
{{- $mode := include "usher.mode" .Values.experiments }}
{{- if ne $mode "off" }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get]
{{- end }}
{{- if eq $mode "full" }}
{{- /* Experiments and Trials are patched only to remove Katib's finalizers, to set a template's digest, and to stop a trial. */}}
- apiGroups: [kubeflow.org]
  resources: [experiments]
  verbs: [get, list, watch, patch]
- apiGroups: [kubeflow.org]
  resources: [trials]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [kubeflow.org]
  resources: [suggestions]
  verbs: [get, list, watch, create, patch]
- apiGroups: [kubeflow.org]
  resources: [experiments/status, trials/status, suggestions/status, experiments/finalizers, trials/finalizers]
  verbs: [update]
{{- /* A pod is read by name when it owns another, as a Spark driver does. */}}
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch]
{{- if include "usher.experiments.algorithms" . }}
- apiGroups: [""]
  resources: [pods]
  verbs: [create, delete]
{{- end }}
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, create]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [create, patch]
{{- /* A retained job is patched to suspend it. */}}
{{- range .Values.experiments.trialKinds }}
- apiGroups: [{{ quote .group }}]
  resources: [{{ quote .resource }}]
  verbs: [get, list, watch, create, patch, delete]
{{- range .via }}
- apiGroups: [{{ quote .group }}]
  resources: [{{ quote .resource }}]
  verbs: [get]
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "usher.experiments.clusterRules" }}
{{- if and (ne (include "usher.mode" .Values.experiments) "off") .Values.experiments.authorizeSubmitter }}
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}
{{- end }}
