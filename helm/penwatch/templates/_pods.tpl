{{/* Each takes (list $ COMPONENT). */}}

{{/* The head of a workload's spec, down to its pods' metadata. */}}
{{- define "penwatch.workload" -}}
{{- $root := first . -}}
{{- $own := get $root.Values (last .) -}}
{{- if not $own.autoscaling -}}
replicas: {{ hasKey $own "replicas" | ternary $own.replicas 1 }}
{{ end -}}
# Clients find a new pod through DNS before the next old one goes.
minReadySeconds: 5
selector:
  matchLabels: {{- include "penwatch.componentSelector" . | nindent 4 }}
template:
  metadata:
    labels:
      {{- include "penwatch.componentSelector" . | nindent 6 }}
    annotations:
      {{- if not $root.Values.tls.existingSecret }}
      penwatch/certificate: {{ include "penwatch.certificateEdition" $root }}
      {{- end }}
      {{- range $key, $value := $root.Values.podAnnotations }}
      {{ quote $key }}: {{ quote $value }}
      {{- end }}
{{- end }}

{{- define "penwatch.pod" -}}
{{- $root := first . -}}
{{- $own := get $root.Values (last .) | default dict -}}
{{- $user := get (dict "postgresql" 999 "triton" 1000) (last .) | default 10001 -}}
automountServiceAccountToken: false
enableServiceLinks: false
terminationGracePeriodSeconds: 60
securityContext:
  runAsNonRoot: true
  runAsUser: {{ $user }}
  runAsGroup: {{ $user }}
  fsGroup: {{ $user }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with $root.Values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with $root.Values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with $own.nodeSelector }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with $own.tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- if hasKey $own "replicas" }}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: {{ eq ($own.spread | default "") "required" | ternary "DoNotSchedule" "ScheduleAnyway" }}
    nodeTaintsPolicy: Honor
    labelSelector:
      matchLabels: {{- include "penwatch.componentSelector" . | nindent 8 }}
  - topologyKey: topology.kubernetes.io/zone
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "penwatch.componentSelector" . | nindent 8 }}
{{- end }}
{{- end }}

{{/* A pod goes on serving until DNS and the load balancers have dropped it. It takes nothing. */}}
{{- define "penwatch.drain" -}}
lifecycle:
  preStop:
    sleep: {seconds: 5}
{{- end }}

{{/* The volumes of every pod. It takes $. */}}
{{- define "penwatch.volumes" -}}
- name: tmp
  emptyDir: {}
- name: tls
  secret: {secretName: {{ include "penwatch.tlsSecret" . | quote }}, defaultMode: 288} # 0440
{{- end }}

{{/* A farm trusts both its own authority and the centre's, and a process takes one file. It takes $. */}}
{{- define "penwatch.trust" -}}
- name: trust
  {{- include "penwatch.image" (list . .Values.image) | nindent 2 }}
  command:
    - sh
    - -ec
    - '{ cat /tls/ca.crt; echo; printenv CENTRAL_CA || cat /etc/ssl/certs/ca-certificates.crt; } > /tmp/trusted.crt'
  {{- with .Values.central.ca }}
  env:
    - {name: CENTRAL_CA, value: {{ quote . }}}
  {{- end }}
  {{- include "penwatch.smallResources" . | nindent 2 }}
  volumeMounts:
    - {name: tmp, mountPath: /tmp}
    - {name: tls, mountPath: /tls}
{{- end }}

{{- define "penwatch.smallResources" -}}
resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 256Mi}
{{- end }}
