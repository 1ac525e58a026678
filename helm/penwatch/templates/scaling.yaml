{{- range include "penwatch.components" . | fromJsonArray }}
{{- $it := list $ . }}
{{- $own := get $.Values . }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "penwatch.metadata" $it | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "penwatch.componentSelector" $it | nindent 6 }}
{{- if $own.autoscaling }}
{{- if not (and (ge (int $own.replicas) 1) (le (int $own.replicas) (int $own.autoscaling.maxReplicas))) }}
{{- fail (printf "%s.replicas must be from 1 to %s.autoscaling.maxReplicas" . .) }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "penwatch.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: {{ eq . "ingest" | ternary "StatefulSet" "Deployment" }}
    name: {{ include "penwatch.name" $ }}-{{ . }}
  minReplicas: {{ $own.replicas }}
  maxReplicas: {{ $own.autoscaling.maxReplicas }}
  {{- with $own.autoscaling.metrics }}
  metrics: {{ toJson . }}
  {{- else }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $own.autoscaling.cpuPercent | default 70 }}}
  {{- end }}
  {{- if eq . "ingest" }}
  # A replica that goes leaves its spool behind, so only a person scales ingest down.
  behavior:
    scaleDown: {selectPolicy: Disabled}
  {{- end }}
{{- end }}
{{- end }}
