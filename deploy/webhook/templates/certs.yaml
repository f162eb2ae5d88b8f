{{- with .Values.certs }}
{{- if eq .provider "cert-manager" }}
{{- if not .issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "usher.metadata" (list $ "usher-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "usher.metadata" (list $ "usher-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: usher-ca
  secretName: usher-ca
  duration: 87600h0m0s
  # Renewing a CA does not reissue its certificates. So it keeps its key, and renews at least one certificate lifetime early.
  renewBefore: 8760h0m0s
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Never
  issuerRef:
    name: usher-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "usher.metadata" (list $ "usher-ca") | nindent 2 }}
spec:
  ca:
    secretName: usher-ca
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "usher.metadata" (list $ "usher") | nindent 2 }}
spec:
  secretName: usher-tls
  dnsNames:
    - usher.{{ $.Release.Namespace }}.svc
  duration: {{ .lifetime }}
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    {{- .issuerRef | default (dict "name" "usher-ca") | toYaml | nindent 4 }}
{{- end }}

{{- if eq .provider "self" }}
{{- include "usher.grant" (dict "root" $ "name" "usher-certs" "rules" (include "usher.certs.rules" .) "namespaces" (list $.Release.Namespace)) }}
{{- include "usher.grant" (dict "root" $ "name" "usher-certs" "rules" (include "usher.certs.clusterRules" .)) }}
{{- end }}

{{- with .clientCA }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "usher.metadata" (list $ "usher-client-ca") | nindent 2 }}
data:
  ca.crt: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "usher.certs.rules" }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [usher-self-ca]
  verbs: [get, list, watch, update]
{{- end }}

{{- define "usher.certs.clusterRules" }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [usher]
  verbs: [get, list, watch, patch]
{{- end }}
