{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "usher.metadata" (list . "usher") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "usher.selector" . | nindent 6 }}
  # Egress stays open, because pods' images may be in any registry.
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: https, protocol: TCP}]
      from:
        {{- toYaml .Values.networkPolicy.apiServer | nindent 8 }}
    {{- if include "usher.dbManagerPort" . }}
    - ports: [{port: db-manager, protocol: TCP}]
      from:
        - namespaceSelector: {}
    {{- end }}
    {{- with .Values.networkPolicy.metrics }}
    - ports: [{port: metrics, protocol: TCP}]
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
