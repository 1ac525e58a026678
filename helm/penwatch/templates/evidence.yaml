{{- if not (or .Values.central.address .Values.evidence.s3.url) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "penwatch.metadata" (list . "evidence") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
spec: {{- include "penwatch.claim" (list . .Values.evidence.volume) | nindent 2 }}
{{- end }}
