apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "usher.metadata" (list . "usher") | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}

{{- define "usher.electionRules" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [usher]
  verbs: [get, update]
{{- end }}
{{- include "usher.grant" (dict "root" . "name" "usher" "rules" (include "usher.electionRules" .) "namespaces" (list .Release.Namespace)) }}

{{- /* Each _<component>.tpl defines "rules", which apply in its namespaces, and "clusterRules", which are always cluster-wide. */}}
{{- range $component := list "placement" "spark" "experiments" "mirroring" }}
{{- include "usher.grant" (dict "root" $ "name" (print "usher-" $component) "rules" (include (printf "usher.%s.rules" $component) $) "namespaces" (index $.Values $component).namespaces) }}
{{- include "usher.grant" (dict "root" $ "name" (print "usher-" $component "-cluster") "rules" (include (printf "usher.%s.clusterRules" $component) $)) }}
{{- end }}

{{- define "usher.pullSecretRules" }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
{{- end }}
{{- with .Values.placement }}
{{- if and (ne (include "usher.mode" .) "off") .pullSecrets (ne (toString .pullSecrets) "none") }}
{{- $namespaces := kindIs "slice" .pullSecrets | ternary .pullSecrets .namespaces }}
{{- include "usher.grant" (dict "root" $ "name" "usher-pull-secrets" "rules" (include "usher.pullSecretRules" .) "namespaces" $namespaces) }}
{{- end }}
{{- end }}
