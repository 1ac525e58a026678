{{/* A service's variables, from (list $ ROLE). Each gets only the secrets that it needs. */}}
{{- define "penwatch.settings" -}}
{{- $root := first . -}}
{{- $role := last . -}}
{{- $values := $root.Values -}}
{{- $secret := include "penwatch.secret" $root -}}
{{- $certificate := and (eq $role "gateway") $values.gateway.tlsSecret | empty | ternary "/tls" "/public" -}}
{{- $settings := dict
  "listen" "0.0.0.0:50051"
  "probes_listen" "0.0.0.0:50052"
  "metrics_listen" "0.0.0.0:9090"
  "data" "/data"
  "public_url" (include "penwatch.publicUrl" $root)
  "tls_ca" "/tls/ca.crt"
  "tls_cert" (print $certificate "/tls.crt")
  "tls_key" (print $certificate "/tls.key") -}}
{{- $settings = merge $settings $values.settings -}}

{{- $calls := dict "ingest" (list "tracking" "sequence" "welfare" "registry") "gateway" (list "ingest" "welfare" "registry") -}}
{{- range get $calls $role | default list -}}
{{- $_ := set $settings . (print (include "penwatch.host" (list $root .)) ":50051") -}}
{{- end -}}
{{- if and $values.triton.enabled (has $role (list "ingest" "sequence")) -}}
{{- $_ := set $settings "triton" (print (include "penwatch.host" (list $root "triton")) ":8001") -}}
{{- end -}}
{{- if eq $role "gateway" -}}
{{- $_ := set $settings "http" "0.0.0.0:8080" -}}
{{- else if eq $role "welfare" -}}
{{- $_ := set $settings "evidence" ($values.evidence.s3.url | default "file:///evidence") -}}
{{- end -}}

{{ include "penwatch.fromSecret" (list "PENWATCH_SERVICE_TOKEN" $secret "service-token") }}
{{- if and (eq $role "ingest") $values.central.address }}
{{- $centre := $values.central.address }}
{{- $settings = merge (dict "welfare" $centre "registry" $centre "site" $values.central.site "tls_ca" "/tmp/trusted.crt") $settings }}
{{ include "penwatch.fromSecret" (list "PENWATCH_INGEST_TOKEN" $values.central.tokenSecret "token") }}
{{- end }}
{{- if eq $role "registry" }}
{{ include "penwatch.fromSecret" (list "PENWATCH_ADMIN_TOKEN" $secret "admin-token") }}
{{- end }}
{{- if has $role (list "registry" "welfare") }}
{{ include "penwatch.fromSecret" (list "PENWATCH_SECRET_KEY" $secret "secret-key") }}
{{- if $values.database.existingSecret }}
{{ include "penwatch.fromSecret" (list "PENWATCH_DATABASE" $values.database.existingSecret "url") }}
{{- else }}
{{- $_ := set $settings "database" (printf "postgresql://penwatch@%s/penwatch?sslmode=verify-full&sslrootcert=/tls/ca.crt" (include "penwatch.host" (list $root "postgresql"))) }}
{{ include "penwatch.fromSecret" (list "PGPASSWORD" $secret "database-password") }}
{{- end }}
{{- end }}
{{- range $name, $value := $settings }}
- {name: PENWATCH_{{ upper $name }}, value: {{ quote $value }}}
{{- end }}
{{- end }}
