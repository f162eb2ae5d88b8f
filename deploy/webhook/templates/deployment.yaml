{{- $certs := .Values.certs }}
{{- $mounts := include "usher.volumes" . | include "usher.volumeMounts" | fromYamlArray }}
{{- $volumes := include "usher.volumes" . | fromYamlArray -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "usher.metadata" (list . "usher") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  revisionHistoryLimit: 3
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      {{- include "usher.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "usher.selector" . | fromYaml) (include "usher.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- $annotations := merge (include "usher.spark.annotations" . | fromYaml) .Values.podAnnotations }}
      {{- with $certs.clientCA }}
      {{- $_ := set $annotations "usher.dev/client-ca-checksum" (sha256sum .) }}
      {{- end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: usher
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 50 }}
      {{- include "usher.podSpec" . | nindent 6 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          # Pods that a rollout is about to remove do not count.
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "usher.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - name: webhook
          {{- include "usher.container" . | nindent 10 }}
          args:
            - --namespace={{ .Release.Namespace }}
            - --service-account=system:serviceaccount:{{ .Release.Namespace }}:usher
            - --leader-elect
            - --port={{ include "usher.port" . }}
            - --metrics-bind-address=:{{ .Values.metricsPort }}
            - --health-probe-bind-address=:{{ .Values.healthPort }}
            - --shutdown-delay={{ .Values.shutdownDelaySeconds }}s
            - --log-level={{ .Values.log.level }}
            - --log-format={{ .Values.log.format }}
            {{- with .Values.kubeAPIQPS }}
            - --kube-api-qps={{ int . }}
            {{- end }}
            {{- if eq $certs.provider "self" }}
            - --self-managed-certs
            - --cert-lifetime={{ $certs.lifetime }}
            {{- else }}
            - --cert-dir=/etc/usher/tls
            {{- end }}
            {{- if $certs.clientCA }}
            - --client-ca-file=/etc/usher/client-ca/ca.crt
            {{- end }}
            {{- range list "placement" "spark" "experiments" "mirroring" }}
            {{- include (printf "usher.%s.args" .) $ | trim | nindent 12 }}
            {{- end }}
            {{- with .Values.extraArgs }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- $env := .Values.extraEnv }}
          {{- if dig "limits" "memory" "" .Values.resources }}
          {{- /* Go collects garbage more often near the limit. Otherwise the heap could double and the pod would be killed. */}}
          {{- $env = prepend $env (dict "name" "GOMEMLIMIT" "valueFrom" (dict "resourceFieldRef" (dict "resource" "limits.memory" "divisor" "1"))) }}
          {{- end }}
          {{- with $env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: https, containerPort: {{ include "usher.port" . }}, protocol: TCP}
            - {name: metrics, containerPort: {{ .Values.metricsPort }}, protocol: TCP}
            - {name: health, containerPort: {{ .Values.healthPort }}, protocol: TCP}
            {{- with include "usher.dbManagerPort" . }}
            - {name: db-manager, containerPort: {{ . }}, protocol: TCP}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            # A busy replica that leaves the Service only makes the other busier.
            timeoutSeconds: 5
            failureThreshold: 3
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with concat $mounts .Values.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with concat $volumes .Values.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}

{{- define "usher.volumes" }}
{{- include "usher.placement.volumes" . }}
{{- include "usher.spark.volumes" . }}
{{- with .Values.certs }}
{{- if ne .provider "self" }}
- name: tls
  secret:
    secretName: {{ eq .provider "secret" | ternary .secretName "usher-tls" | quote }}
{{- end }}
{{- if .clientCA }}
- name: client-ca
  configMap:
    name: usher-client-ca
{{- end }}
{{- end }}
{{- end }}
