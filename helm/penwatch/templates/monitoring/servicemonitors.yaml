{{- if .Values.monitoring.serviceMonitors.enabled }}
{{- range include "penwatch.components" . | fromJsonArray }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "penwatch.monitoringMetadata" (list $ . $.Values.monitoring.serviceMonitors.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "penwatch.componentSelector" (list $ .) | nindent 6 }}
  endpoints:
    - port: metrics
      # The rules need this interval and these job names.
      interval: 15s
      relabelings:
        - {action: replace, targetLabel: job, replacement: penwatch-{{ . }}}
{{- end }}
{{- end }}
