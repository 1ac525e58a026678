{{- if .Values.networkPolicy.enabled }}
{{- $callers := dict
  "ingest" (list "gateway" "test")
  "tracking" (list "ingest")
  "sequence" (list "ingest")
  "welfare" (list "ingest" "gateway")
  "registry" (list "ingest" "gateway")
  "triton" (list "ingest" "sequence")
  "postgresql" (list "welfare" "registry") }}
{{- $ports := dict "triton" 8001 "postgresql" 5432 }}
{{- $components := include "penwatch.components" . | fromJsonArray }}
{{- if include "penwatch.bundlesDatabase" . }}
{{- $components = append $components "postgresql" }}
{{- end }}
{{- /* Cameras, webhooks, buckets and an external database may be anywhere. */}}
{{- $dialsOut := dict
  "ingest" true
  "welfare" true
  "registry" .Values.database.existingSecret
  "triton" .Values.models.s3.url }}
{{- range $component := $components }}
{{- $it := list $ $component }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "penwatch.metadata" $it | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "penwatch.componentSelector" $it | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- if eq $component "gateway" }}
    - ports: [{port: 50051}, {port: 8080}]
    {{- else }}
    - ports: [{port: {{ get $ports $component | default 50051 }}}]
      from:
        {{- range get $callers $component }}
        - podSelector:
            matchLabels: {{- include "penwatch.componentSelector" (list $ .) | nindent 14 }}
        {{- end }}
    {{- end }}
    {{- if and (ne $component "postgresql") $.Values.networkPolicy.metricsFrom }}
    - ports: [{port: 9090}]
      from: {{ toJson $.Values.networkPolicy.metricsFrom }}
    {{- end }}
  egress:
    {{- if get $dialsOut $component }}
    - {}
    {{- else }}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- range $callee := $components }}
    {{- if has $component (get $callers $callee | default list) }}
    - ports: [{port: {{ get $ports $callee | default 50051 }}}]
      to:
        - podSelector:
            matchLabels: {{- include "penwatch.componentSelector" (list $ $callee) | nindent 14 }}
    {{- end }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
