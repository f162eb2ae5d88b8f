{{/* The metadata of both configurations. */}}
{{- define "usher.webhooks.metadata" -}}
name: usher
labels:
  {{- include "usher.labels" . | nindent 2 }}
{{- /* AKS would otherwise rewrite the selectors, which shows as drift or a conflict. */}}
{{- $annotations := merge (dict) .Values.webhooks.annotations (dict "admissions.enforcer/disabled" "true") }}
{{- if eq .Values.certs.provider "cert-manager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (print .Release.Namespace "/usher") }}
{{- end }}
annotations:
  {{- toYaml $annotations | nindent 2 }}
{{- end }}

{{/*
The start of a webhook: (dict "root" $ "name" NAME "path" ROUTE "closed" BOOL ["timeout" SECONDS]).

A webhook that is not in use is still listed, with no rules. cert-manager's
injector co-owns each entry, so a server-side apply could not remove it.
*/}}
{{- define "usher.webhook" -}}
{{- $values := .root.Values -}}
- name: {{ .name }}.usher.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: {{ ternary "Fail" "Ignore" .closed }}
  timeoutSeconds: {{ .timeout | default $values.webhooks.timeoutSeconds }}
  clientConfig:
    service:
      name: usher
      namespace: {{ .root.Release.Namespace | quote }}
      port: 443
      path: {{ .path }}
    {{- /* Even an empty caBundle would conflict with the CA injector. */}}
    {{- if and (eq $values.certs.provider "secret") $values.certs.caBundle }}
    caBundle: {{ b64enc $values.certs.caBundle }}
    {{- end }}
{{- end }}

{{/* (list GROUP VERSION RESOURCE OPERATIONS) */}}
{{- define "usher.webhook.rules" -}}
rules:
  - apiGroups: [{{ index . 0 | quote }}]
    apiVersions: [{{ index . 1 }}]
    resources: [{{ index . 2 }}]
    operations: [{{ index . 3 }}]
    scope: Namespaced
{{- end }}

{{/* A namespaceSelector's expression: (list OPERATOR NAMESPACES). */}}
{{- define "usher.webhook.namespaces" -}}
- key: kubernetes.io/metadata.name
  operator: {{ first . }}
  values: {{ last . | uniq | toJson }}
{{- end }}

{{/* The namespaceSelector of a component, from its values. */}}
{{- define "usher.webhook.confine" -}}
{{- with .namespaces -}}
namespaceSelector:
  matchExpressions:
    {{- include "usher.webhook.namespaces" (list "In" .) | nindent 4 }}
{{- end }}
{{- end }}

{{/* The namespaceSelector of placement. */}}
{{- define "usher.webhook.placed" -}}
namespaceSelector:
  matchExpressions:
    {{- include "usher.webhook.namespaces" (list "NotIn" (concat (list "kube-system" .Release.Namespace) .Values.placement.excludeNamespaces)) | nindent 4 }}
    {{- with .Values.placement.namespaces }}
    {{- include "usher.webhook.namespaces" (list "In" .) | nindent 4 }}
    {{- end }}
    - {key: usher.dev/placement, operator: NotIn, values: ["off"]}
{{- end }}

{{/* The webhook of one of our kinds: (list $ "mutate"|"validate" COMPONENT RESOURCE MODES...). */}}
{{- define "usher.webhook.kind" -}}
{{- $root := index . 0 }}
{{- $component := index . 2 }}
{{- $resource := index . 3 }}
{{- $values := index $root.Values $component }}
{{- $mode := include "usher.mode" $values }}
{{- $used := has $mode (slice . 4) }}
{{- include "usher.webhook" (dict "root" $root "name" $resource "path" (printf "/%s/%s" (index . 1) $resource) "closed" (and $used (ne $mode "audit"))) }}
  {{- if $used }}
  {{- $api := eq $component "spark" | ternary (list "sparkoperator.k8s.io" (eq $resource "sparkconnects" | ternary "v1alpha1" "v1beta2")) (list "kubeflow.org" "v1beta1") }}
  {{- include "usher.webhook.rules" (concat $api (list $resource "CREATE, UPDATE")) | nindent 2 }}
  {{- include "usher.webhook.confine" $values | nindent 2 }}
  matchConditions:
    # Labels and finalizers can be edited while Usher is down.
    - name: spec-is-new
      expression: oldObject == null || object.?spec != oldObject.?spec
  {{- end }}
{{- end }}

{{/* A webhook for a component's own pods: (dict "root" $ "component" COMPONENT "name" NAME "path" ROUTE "closed" BOOL "labels" EXPRESSIONS). */}}
{{- define "usher.webhook.pods" -}}
{{- $values := index .root.Values .component }}
{{- $used := eq (include "usher.mode" $values) "full" }}
{{- include "usher.webhook" (dict "root" .root "name" .name "path" .path "closed" (and $used .closed) "timeout" (ternary nil 3 .closed)) }}
  {{- if $used }}
  {{- include "usher.webhook.rules" (list "" "v1" "pods" "CREATE") | nindent 2 }}
  {{- include "usher.webhook.confine" $values | nindent 2 }}
  objectSelector:
    matchExpressions:
      {{- include .labels . | trim | nindent 6 }}
  {{- end }}
{{- end }}

{{/* Executors that get all their fields from their template do not call the webhook, and nor do those of no application. */}}
{{- define "usher.webhook.executors" }}
- {key: sparkoperator.k8s.io/launched-by-spark-operator, operator: In, values: ["true"]}
- {key: sparkoperator.k8s.io/app-name, operator: Exists}
- {key: spark-role, operator: In, values: [executor]}
- {key: usher.dev/spark-pod, operator: NotIn, values: [complete]}
{{- end }}

{{/* A Connect server's executors call it only if the Spark defaults give them such a field. */}}
{{- define "usher.webhook.connectExecutors" }}
- {key: sparkoperator.k8s.io/connect-name, operator: Exists}
- {key: usher.dev/spark-pod, operator: In, values: [incomplete]}
{{- end }}

{{- define "usher.webhook.trialPods" }}
- {key: usher.dev/trial-pod, operator: Exists}
{{- end }}

{{/* A TrainJob's pods cannot be labelled beforehand. Most JobSets are not trials, so their webhook fails open. */}}
{{- define "usher.webhook.jobSetPods" }}
- {key: jobset.sigs.k8s.io/jobset-name, operator: Exists}
- {key: usher.dev/trial-pod, operator: DoesNotExist}
{{- end }}

{{/* The webhook that the install hook calls in a dry run, to check that a configuration reaches Usher: (list $ "mutating"|"validating"). */}}
{{- define "usher.webhook.probe" -}}
{{- $root := first . }}
{{- include "usher.webhook" (dict "root" $root "name" "probe" "path" (print "/probe/" (last .)) "closed" true) }}
  {{- include "usher.webhook.rules" (list "" "v1" "configmaps" "CREATE") | nindent 2 }}
  {{- include "usher.webhook.confine" (dict "namespaces" (list $root.Release.Namespace)) | nindent 2 }}
  objectSelector:
    matchLabels:
      usher.dev/probe: "true"
{{- end }}
