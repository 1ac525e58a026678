{{- /* Values that the schema allows one by one, but that cannot work together. */}}
{{- $models := .Values.models }}
{{- with .Values.central }}
{{- if and (or .address .site .tokenSecret .ca) (not (and .address .site .tokenSecret)) }}
{{- fail "a farm needs all of central.address, central.site and central.tokenSecret" }}
{{- end }}
{{- end }}
{{- with .Values.gateway }}
{{- if and .tlsSecret (not (and .grpc.host .dashboard.host)) }}
{{- fail "gateway.tlsSecret needs gateway.grpc.host and gateway.dashboard.host" }}
{{- end }}
{{- end }}
{{- if and $models.s3.url $models.volume.existingClaim }}
{{- fail "give only one of models.s3.url and models.volume.existingClaim" }}
{{- end }}
{{- if and $models.volume.subPath (not $models.volume.existingClaim) }}
{{- fail "models.volume.subPath needs models.volume.existingClaim" }}
{{- end }}
{{- if and (not .Values.triton.enabled) (or $models.s3.url $models.volume.existingClaim (ne $models.target "cpu")) }}
{{- fail "without triton.enabled, the services run the shipped models on the CPU; leave models as it is" }}
{{- end }}
{{- if and (ne $models.target "cpu") (not (regexMatch "nvidia\\.com/" (toJson .Values.triton.resources.limits))) }}
{{- fail (printf "models.target %s needs a GPU: add nvidia.com/gpu to triton.resources.limits" $models.target) }}
{{- end }}
{{- range $name, $bucket := dict "evidence" .Values.evidence.s3 "models" $models.s3 }}
{{- if and (or $bucket.existingSecret $bucket.serviceAccountName) (not $bucket.url) }}
{{- fail (printf "%s.s3 has credentials but no url" $name) }}
{{- end }}
{{- end }}
