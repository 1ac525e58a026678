{{- /* They are kept on uninstall, as the stored data cannot be opened without them. */}}
{{- $name := include "penwatch.name" . }}
{{- if not .Values.secrets.existingSecret }}
{{- $old := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "penwatch.labels" . | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  {{- range list "service-token" "secret-key" "admin-token" "database-password" }}
  {{ . }}: {{ get $old . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}

{{- if not .Values.tls.existingSecret }}
{{- $edition := include "penwatch.certificateEdition" . }}
{{- $old := lookup "v1" "Secret" .Release.Namespace (print $name "-tls") }}
{{- $ca := "" }}
{{- with (lookup "v1" "Secret" .Release.Namespace (print $name "-ca")).data }}
{{- $ca = buildCustomCert (get . "tls.crt") (get . "tls.key") }}
{{- else }}
{{- $ca = genCA (print $name " authority") 7300 }}
{{- end }}
{{- $data := $old.data }}
{{- if or (ne $edition (dig "metadata" "annotations" "penwatch/certificate" "" $old)) (ne (b64enc $ca.Cert) (dig "data" "ca.crt" "" $old)) }}
{{- $names := include "penwatch.certificateNames" . | fromJsonArray }}
{{- $ips := list }}
{{- range $host := $names }}
{{- if regexMatch "^[0-9.]+$" $host }}
{{- $ips = append $ips $host }}
{{- $names = without $names $host }}
{{- end }}
{{- end }}
{{- $new := genSignedCert $name $ips $names 825 $ca }}
{{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $new.Cert) "tls.key" (b64enc $new.Key) }}
{{- end }}
---
# No pod mounts this one.
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "penwatch.metadata" (list . "ca") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  tls.crt: {{ b64enc $ca.Cert }}
  tls.key: {{ b64enc $ca.Key }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "penwatch.metadata" (list . "tls") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep, penwatch/certificate: {{ $edition }}}
data: {{ toJson $data }}
{{- end }}
