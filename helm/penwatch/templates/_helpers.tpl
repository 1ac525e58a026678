{{/* Short enough for the longest suffix to fit a StatefulSet's name. */}}
{{- define "penwatch.name" -}}
{{- $name := contains "penwatch" .Release.Name | ternary .Release.Name (print .Release.Name "-penwatch") -}}
{{- if gt (len $name) 40 -}}
{{ trunc 33 $name }}-{{ sha256sum $name | trunc 6 }}
{{- else -}}
{{ $name }}
{{- end -}}
{{- end }}

{{- define "penwatch.selector" -}}
app.kubernetes.io/name: penwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "penwatch.labels" -}}
{{ include "penwatch.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* The workloads that serve gRPC and metrics, as JSON. */}}
{{- define "penwatch.components" -}}
{{- $components := list "ingest" "tracking" "sequence" -}}
{{- if not .Values.central.address -}}
{{- $components = concat $components (list "welfare" "registry" "gateway") -}}
{{- end -}}
{{- if .Values.triton.enabled -}}
{{- $components = append $components "triton" -}}
{{- end -}}
{{ toJson $components }}
{{- end }}

{{- define "penwatch.bundlesDatabase" -}}
{{ if not (or .Values.central.address .Values.database.existingSecret) }}true{{ end }}
{{- end }}

{{- define "penwatch.secret" -}}
{{ .Values.secrets.existingSecret | default (include "penwatch.name" .) }}
{{- end }}

{{- define "penwatch.tlsSecret" -}}
{{ .Values.tls.existingSecret | default (print (include "penwatch.name" .) "-tls") }}
{{- end }}

{{- define "penwatch.publicUrl" -}}
{{ .Values.settings.public_url | default (print "https://" (.Values.gateway.dashboard.host | default "localhost:8080")) }}
{{- end }}

{{/* The names in the generated certificate, as JSON. localhost is for `kubectl port-forward`. */}}
{{- define "penwatch.certificateNames" -}}
{{- $names := list "localhost" "127.0.0.1" .Values.gateway.grpc.host .Values.gateway.dashboard.host -}}
{{- range list "ingest" "tracking" "sequence" "welfare" "registry" "gateway" "triton" "postgresql" "grpc" "dashboard" -}}
{{- $names = append $names (include "penwatch.host" (list $ .)) -}}
{{- end -}}
{{ compact $names | uniq | toJson }}
{{- end }}

{{/* When this changes, the certificate is issued again and the pods roll: yearly, or with its names. */}}
{{- define "penwatch.certificateEdition" -}}
{{ dateInZone "2006" now "UTC" }}-{{ include "penwatch.certificateNames" . | sha256sum | trunc 12 }}
{{- end }}

{{/* The rest take (list $ COMPONENT), or (list $ SOMETHING). */}}

{{- define "penwatch.host" -}}
{{ include "penwatch.name" (first .) }}-{{ last . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{- define "penwatch.componentSelector" -}}
{{ include "penwatch.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "penwatch.metadata" -}}
name: {{ include "penwatch.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "penwatch.labels" (first .) | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "penwatch.image" -}}
image: {{ print (last .).repository ":" ((last .).tag | default (first .).Chart.AppVersion) | quote }}
imagePullPolicy: {{ (first .).Values.imagePullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{- define "penwatch.claim" -}}
accessModes: [{{ (last .).accessMode | default "ReadWriteOnce" }}]
resources:
  requests: {storage: {{ (last .).size }}}
{{- with (first .).Values.storageClass }}
storageClassName: {{ quote . }}
{{- end }}
{{- end }}

{{/* (list VARIABLE SECRET KEY) */}}
{{- define "penwatch.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 }}}
{{- end }}
