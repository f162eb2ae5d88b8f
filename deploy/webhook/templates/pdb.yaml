{{- if gt (int .Values.replicas) 1 -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "usher.metadata" (list . "usher") | nindent 2 }}
spec:
  maxUnavailable: 1
  # A replica that is already broken does not block a node drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "usher.selector" . | nindent 6 }}
{{- end }}
