{{- $spark := eq (include "usher.mode" .Values.spark) "full" }}
{{- $experiments := eq (include "usher.mode" .Values.experiments) "full" }}
{{- if and .Values.rbac.aggregate (or $spark $experiments) }}
{{- /* Kubernetes aggregates view into edit, and edit into admin. */}}
{{- range $role, $verbs := dict "view" "[get, list, watch]" "edit" "[create, update, patch, delete, deletecollection]" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: usher-{{ $role }}
  labels:
    {{- include "usher.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
    rbac.authorization.kubeflow.org/aggregate-to-kubeflow-{{ $role }}: "true"
rules:
  {{- if $spark }}
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications, scheduledsparkapplications, sparkconnects]
    verbs: {{ $verbs }}
  {{- if eq $role "view" }}
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications/status, scheduledsparkapplications/status, sparkconnects/status]
    verbs: [get]
  {{- end }}
  {{- end }}
  {{- if $experiments }}
  - apiGroups: [kubeflow.org]
    resources: [experiments]
    verbs: {{ $verbs }}
  - apiGroups: [kubeflow.org]
    resources: [trials, suggestions]
    verbs: {{ eq $role "view" | ternary $verbs "[delete]" }}
  {{- if eq $role "edit" }}
  {{- /* To annotate a Trial with usher.dev/stop. Admission keeps its spec from changing. */}}
  - apiGroups: [kubeflow.org]
    resources: [trials]
    verbs: [patch]
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
