{{- if include "usher.dbManagerPort" . }}
{{- $values := .Values.experiments }}
{{- with $values.dbManager.serviceNamespace }}
apiVersion: v1
kind: Service
metadata:
  name: katib-db-manager
  namespace: {{ quote . }}
  labels:
    {{- include "usher.labels" $ | nindent 4 }}
spec:
  # A selector cannot reach the pods of another namespace.
  type: ExternalName
  externalName: {{ printf "usher.%s.svc.%s" $.Release.Namespace (default "cluster.local" $values.dbManager.clusterDomain) | quote }}
  ports:
    - {name: grpc-api, port: 6789, protocol: TCP}
{{- end }}

{{- /* A caller is known by its pod, and a reader's may be outside the namespaces that Usher serves. */}}
{{- if and $values.namespaces $values.dbManager.readers }}
{{- $namespaces := list }}
{{- range $values.dbManager.readers }}
{{- $namespaces = append $namespaces (index (splitList ":" .) 2) }}
{{- end }}
{{- include "usher.grant" (dict "root" . "name" "usher-db-manager-readers" "namespaces" (uniq $namespaces) "rules" `- {apiGroups: [""], resources: [pods], verbs: [get, list]}`) }}
{{- end }}
{{- end }}
