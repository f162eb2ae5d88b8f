{{/*
Grants rules to one of Usher's ServiceAccounts, with a Role in each of the namespaces,
or with a ClusterRole if there are none. If there are no rules, it renders nothing.

(dict "root" $ "name" NAME "rules" YAML "namespaces" LIST ["account" NAME] ["annotations" YAML])
*/}}
{{- define "usher.grant" -}}
{{- if trim .rules }}
{{- range $namespace := .namespaces | default (list "") }}
{{- $role := empty $namespace | ternary "ClusterRole" "Role" }}
{{- range $kind := list $role (print $role "Binding") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $.name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "usher.labels" $.root | nindent 4 }}
  {{- with $.annotations }}
  annotations:
    {{- . | nindent 4 }}
  {{- end }}
{{- if eq $kind $role }}
rules:
  {{- trim $.rules | nindent 2 }}
{{- else }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $role }}
  name: {{ $.name }}
subjects:
  - kind: ServiceAccount
    name: {{ $.account | default "usher" }}
    namespace: {{ $.root.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
