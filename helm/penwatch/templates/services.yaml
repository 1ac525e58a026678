{{- /* Headless, so that a client sees every replica and spreads its calls over them. */}}
{{- range include "penwatch.components" . | fromJsonArray }}
---
apiVersion: v1
kind: Service
metadata: {{- include "penwatch.metadata" (list $ .) | nindent 2 }}
spec:
  clusterIP: None
  {{- if eq . "triton" }}
  # It opens its port only when warm, which can take long, and gRPC waits ever longer before it asks
  # again for a name that was not found.
  publishNotReadyAddresses: true
  {{- end }}
  selector: {{- include "penwatch.componentSelector" (list $ .) | nindent 4 }}
  ports:
    - {name: grpc, port: {{ eq . "triton" | ternary 8001 50051 }}}
    - {name: metrics, port: 9090}
{{- end }}
