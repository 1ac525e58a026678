{{- if .Values.monitoring.dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "penwatch.monitoringMetadata" (list $ "grafana" .Values.monitoring.dashboards.labels) | nindent 2 }}
data: {{- (.Files.Glob "dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
