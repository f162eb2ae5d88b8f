{{- /* These are templates, because Helm never upgrades a chart's crds folder. */}}
{{- if .Values.crds.install }}
{{- range $component, $group := dict "spark" "sparkoperator.k8s.io" "experiments" "kubeflow.org" }}
{{- if eq (include "usher.mode" (index $.Values $component)) "full" }}
{{- range $path, $_ := $.Files.Glob (printf "files/crds/%s_*.yaml" $group) }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata "labels" (include "usher.labels" $ | fromYaml) }}
{{- /* Deleting a CRD deletes its objects. Argo CD needs its own annotation to keep it. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false,ServerSideApply=true" }}
{{- $_ := set $crd.metadata "annotations" (merge $keep $crd.metadata.annotations) }}
{{- /* Helm would refuse the upgrade for the Spark operator's CRD of this kind, which serves as well as ours. */}}
{{- $existing := dict }}
{{- if eq $crd.spec.names.kind "SparkConnect" }}
{{- $existing = lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- end }}
{{- if or (not $existing) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $existing) $.Release.Name) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
