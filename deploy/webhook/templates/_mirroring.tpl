{{- define "usher.mirroring.args" -}}
{{ include "usher.componentArgs" (list . "mirroring") }}
- --mirroring-slice-size={{ int .Values.mirroring.sliceSize }}
{{- end }}

{{- define "usher.mirroring.rules" }}
{{- if ne (include "usher.mode" .Values.mirroring) "off" }}
- apiGroups: [""]
  resources: [endpoints]
  verbs: [get, list, watch, patch]
- apiGroups: [""]
  resources: [endpoints/finalizers]
  verbs: [update]
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch, create, update, delete]
{{- /* OpenShift requires this for addresses in the cluster's own ranges. It required the same of the Endpoints' author. */}}
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices/restricted]
  verbs: [create]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
{{- end }}
{{- end }}

{{- define "usher.mirroring.clusterRules" }}
{{- end }}
