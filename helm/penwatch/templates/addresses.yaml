{{- if not .Values.central.address }}
{{- range $name, $port := dict "grpc" "grpc" "dashboard" "https" }}
{{- $address := get $.Values.gateway $name }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "penwatch.metadata" (list $ $name) | nindent 2 }}
  annotations: {{ toJson $address.service.annotations }}
spec:
  type: {{ $address.service.type }}
  selector: {{- include "penwatch.componentSelector" (list $ "gateway") | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: {{ $port }}}
{{- if $address.ingress.enabled }}
{{- $host := required (printf "gateway.%s.ingress needs gateway.%s.host" $name $name) $address.host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "penwatch.metadata" (list $ $name) | nindent 2 }}
  annotations: {{ toJson $address.ingress.annotations }}
spec:
  {{- with $address.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ $.Values.gateway.tlsSecret | default (include "penwatch.tlsSecret" $) | quote }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "penwatch.name" $ }}-{{ $name }}
                port: {name: https}
{{- end }}
{{- end }}
{{- end }}
