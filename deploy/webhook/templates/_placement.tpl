{{- define "usher.placement.args" -}}
{{ include "usher.componentArgs" (list . "placement") }}
{{- with .Values.placement }}
{{- with .architectures }}
{{ include "usher.arg" (list "architectures" (join "," .)) }}
{{- end }}
{{- with .weight }}
{{- $pairs := list }}
{{- range $arch, $weight := . }}
{{- $pairs = append $pairs (printf "%s=%d" $arch (int $weight)) }}
{{- end }}
{{ include "usher.arg" (list "weight" (join "," $pairs)) }}
{{- end }}
{{- range .imageOverrides }}
{{ include "usher.arg" (list "image-override" .) }}
{{- end }}
{{- with .fallbackArch }}
{{ include "usher.arg" (list "fallback-arch" .) }}
{{- end }}
{{- if .tolerateArm }}
- --tolerate-arm
{{- if $.Capabilities.APIVersions.Has "auto.gke.io/v1" }}
- --gke-autopilot
{{- end }}
{{- end }}
{{ include "usher.arg" (list "lookup-budget" .lookupBudget) }}
{{ include "usher.arg" (list "gate-deadline" .gateDeadline) }}
{{- /* The webhook's namespaceSelector does this. */}}
- --watch-opt-outs=false
{{ include "usher.placement.registryArgs" . | trim }}
{{ include "usher.placement.credentialArgs" . | trim }}
{{- end }}
{{- end }}

{{/* Gates are removed in every mode, so that no pod stays gated after placement is turned off. */}}
{{- define "usher.placement.rules" }}
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, patch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
{{- if eq (include "usher.mode" .Values.placement) "on" }}
{{- /* A conflict is reported on the Deployment or CronJob that owns these. */}}
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [get]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get]
{{- end }}
{{- end }}

{{/* Namespaces can have weights of their own, and Nodes add to the default architectures. */}}
{{- define "usher.placement.clusterRules" }}
{{- with .Values.placement }}
{{- if ne (include "usher.mode" .) "off" }}
- apiGroups: [""]
  resources: [namespaces]
  {{- with .namespaces }}
  resourceNames: {{ toJson . }}
  {{- end }}
  verbs: [list, watch]
{{- if not .architectures }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
{{- end }}
{{- end }}
{{- end }}
{{- end }}
