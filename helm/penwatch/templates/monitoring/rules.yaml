{{- with .Values.monitoring.rules }}
{{- if .enabled }}
{{- /* Each selector is narrowed to this namespace, or two releases would record each other's series. */}}
{{- $selector := `\b(up|ALERTS|nv_\w+|(?:\w+:)?penwatch_[\w:]+)\b(?:\{([^}]*)\})?` }}
{{- $narrowed := printf `${1}{namespace=%q,${2}}` $.Release.Namespace }}
{{- $given := . }}
{{- $groups := list }}
{{- $unknown := .disabled }}
{{- range list "recording" "alerts" }}
{{- range $group := ($.Files.Get (printf "rules/%s.yaml" .) | fromYaml).groups }}
{{- $rules := list }}
{{- range $group.rules }}
{{- $_ := set . "expr" (regexReplaceAll $selector .expr $narrowed | replace ",}" "}") }}
{{- if .alert }}
{{- $unknown = without $unknown .alert }}
{{- $_ := merge .labels $given.alertLabels }}
{{- $_ := set .annotations "runbook_url" (replace "docs/runbook.md" $given.runbookUrl .annotations.runbook_url) }}
{{- end }}
{{- if not (has .alert $given.disabled) }}
{{- $rules = append $rules . }}
{{- end }}
{{- end }}
{{- $groups = append $groups (set $group "rules" $rules) }}
{{- end }}
{{- end }}
{{- with $unknown }}
{{- fail (printf "monitoring.rules.disabled names no such alert: %s" (join ", " .)) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "penwatch.monitoringMetadata" (list $ "rules" .labels) | nindent 2 }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- end }}
