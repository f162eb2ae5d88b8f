apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "usher.webhooks.metadata" . | nindent 2 }}
webhooks:
  {{- include "usher.webhook.kind" (list . "mutate" "spark" "sparkapplications" "full" "admission" "audit") | nindent 2 }}
  {{- include "usher.webhook.kind" (list . "mutate" "spark" "scheduledsparkapplications" "full" "admission" "audit") | nindent 2 }}
  {{- include "usher.webhook.kind" (list . "mutate" "spark" "sparkconnects" "full" "admission" "audit") | nindent 2 }}
  {{- include "usher.webhook.kind" (list . "mutate" "experiments" "experiments" "full" "admission" "audit") | nindent 2 }}
  {{- include "usher.webhook.pods" (dict "root" . "component" "spark" "name" "spark-pods" "path" "/mutate/spark-pods" "closed" true "labels" "usher.webhook.executors") | nindent 2 }}
  {{- include "usher.webhook.pods" (dict "root" . "component" "spark" "name" "spark-connect-pods" "path" "/mutate/spark-pods" "closed" true "labels" "usher.webhook.connectExecutors") | nindent 2 }}
  {{- include "usher.webhook.pods" (dict "root" . "component" "experiments" "name" "trial-pods" "path" "/mutate/trial-pods" "closed" true "labels" "usher.webhook.trialPods") | nindent 2 }}
  {{- include "usher.webhook.pods" (dict "root" . "component" "experiments" "name" "jobset-pods" "path" "/mutate/trial-pods" "closed" false "labels" "usher.webhook.jobSetPods") | nindent 2 }}
  {{- /* Placement comes after those, so that it sees the containers that they add. */}}
  {{- include "usher.webhook" (dict "root" . "name" "placement" "path" "/mutate/pods" "closed" false "timeout" .Values.placement.timeoutSeconds) | nindent 2 }}
    {{- with .Values.placement }}
    {{- if ne (include "usher.mode" .) "off" }}
    {{- include "usher.webhook.rules" (list "" "v1" "pods" "CREATE") | nindent 4 }}
    reinvocationPolicy: IfNeeded
    {{- include "usher.webhook.placed" $ | nindent 4 }}
    objectSelector:
      matchExpressions:
        - {key: usher.dev/placement, operator: NotIn, values: ["off"]}
    matchConditions:
      # Mirror pods have a nodeName too. If a later webhook sets it, the gate must be removed, or the pod would be invalid.
      - name: unbound
        expression: object.spec.?nodeName.orValue('') == '' || has(object.spec.schedulingGates)
      - name: not-of-a-daemonset
        expression: "!object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'DaemonSet')"
    {{- end }}
    {{- end }}
  {{- include "usher.webhook.probe" (list . "mutating") | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "usher.webhooks.metadata" . | nindent 2 }}
webhooks:
  {{- include "usher.webhook.kind" (list . "validate" "spark" "sparkapplications" "full" "admission" "audit") | nindent 2 }}
  {{- include "usher.webhook.kind" (list . "validate" "spark" "scheduledsparkapplications" "full" "admission" "audit") | nindent 2 }}
  {{- include "usher.webhook.kind" (list . "validate" "spark" "sparkconnects" "full" "admission" "audit") | nindent 2 }}
  {{- include "usher.webhook.kind" (list . "validate" "experiments" "experiments" "full" "admission" "audit") | nindent 2 }}
  {{- include "usher.webhook.kind" (list . "validate" "experiments" "trials" "full") | nindent 2 }}
  {{- include "usher.webhook.kind" (list . "validate" "experiments" "suggestions" "full") | nindent 2 }}
  {{- /* The warnings for a pod go to the controller that creates it, so its author gets them here. */}}
  {{- include "usher.webhook" (dict "root" . "name" "pod-templates" "path" "/validate/pod-templates" "closed" false "timeout" .Values.placement.timeoutSeconds) | nindent 2 }}
    {{- if ne (include "usher.mode" .Values.placement) "off" }}
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments, replicasets, statefulsets], operations: [CREATE, UPDATE], scope: Namespaced}
      - {apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], operations: [CREATE, UPDATE], scope: Namespaced}
      - {apiGroups: [""], apiVersions: [v1], resources: [replicationcontrollers], operations: [CREATE, UPDATE], scope: Namespaced}
    {{- include "usher.webhook.placed" . | nindent 4 }}
    matchConditions:
      - name: not-made-by-a-controller
        expression: "!object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))"
      - name: template-is-new
        expression: oldObject == null || object.spec.?template != oldObject.spec.?template || object.spec.?jobTemplate != oldObject.spec.?jobTemplate
    {{- end }}
  {{- include "usher.webhook.probe" (list . "validating") | nindent 2 }}
