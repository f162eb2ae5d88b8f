apiVersion: v1
kind: Service
metadata:
  {{- include "usher.metadata" (list . "usher") | nindent 2 }}
spec:
  selector:
    {{- include "usher.selector" . | nindent 4 }}
  # Named targets let old and new pods serve together while a port changes.
  ports:
    - {name: https, port: 443, targetPort: https, protocol: TCP}
    - {name: metrics, port: 8080, targetPort: metrics, protocol: TCP}
    {{- if include "usher.dbManagerPort" . }}
    - {name: grpc-db-manager, port: 6789, targetPort: db-manager, protocol: TCP}
    {{- end }}
