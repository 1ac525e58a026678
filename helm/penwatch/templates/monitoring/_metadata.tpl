{{/* (list $ COMPONENT LABELS), where the labels are those that Prometheus or Grafana selects by. */}}
{{- define "penwatch.monitoringMetadata" -}}
{{- $metadata := include "penwatch.metadata" (initial .) | fromYaml -}}
{{- $_ := merge $metadata.labels (last .) -}}
{{ toYaml $metadata }}
{{- end }}
