{{- define "usher.hook.uninstallRules" }}
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
{{- end }}

{{- /* It runs after the deletion: until the servers are gone, they could gate a pod or take over Endpoints again. */}}
{{- if .Values.hooks.enabled }}
{{- $grants := list (dict "name" "" "rules" (include "usher.hook.uninstallRules" .) "namespaces" (list .Release.Namespace)) }}
{{- $args := list }}
{{- range $component := list "placement" "mirroring" }}
{{- $namespaces := (index $.Values $component).namespaces }}
{{- $grants = append $grants (dict "name" (print "-" $component) "rules" (include (printf "usher.%s.rules" $component) $) "namespaces" $namespaces) }}
{{- with $namespaces }}
{{- $args = append $args (printf "--%s-namespaces=%s" $component (join "," .)) }}
{{- end }}
{{- end }}
{{- $args = append $args (print "--mirroring=" (include "usher.mode" .Values.mirroring)) }}
{{ include "usher.hook" (dict "root" . "command" "cleanup" "events" "post-delete" "args" (toYaml $args) "grants" $grants) }}
{{- end }}
