{{- $it := list . "test" }}
{{- $farm := .Values.central.address }}
{{- $public := .Values.gateway.tlsSecret }}
apiVersion: v1
kind: Pod
metadata:
  {{- include "penwatch.metadata" $it | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "penwatch.pod" $it | nindent 2 }}
  restartPolicy: Never
  activeDeadlineSeconds: 240
  {{- if $farm }}
  initContainers: {{- include "penwatch.trust" . | nindent 4 }}
  {{- end }}
  containers:
    - name: test
      {{- include "penwatch.image" (list . .Values.image) | nindent 6 }}
      command:
        - python
        - -uc
        - | {{- .Files.Get "files/check.py" | nindent 10 }}
      env:
        {{- if $farm }}
        - {name: CA, value: /tmp/trusted.crt}
        - {name: PENWATCH_SERVER, value: {{ quote $farm }}}
        - {name: INGEST, value: "{{ include "penwatch.host" (list . "ingest") }}:50051"}
        {{- include "penwatch.fromSecret" (list "PENWATCH_TOKEN" .Values.central.tokenSecret "token") | nindent 8 }}
        {{- else }}
        - {name: CA, value: /authority/ca.crt}
        {{- range $variable, $name := dict "PENWATCH_SERVER" "grpc" "DASHBOARD" "dashboard" }}
        {{- /* A certificate of the user's names only the outside hosts. */}}
        - {name: {{ $variable }}, value: "{{ and $public (get $.Values.gateway $name).host | default (include "penwatch.host" (list $ $name)) }}:443"}
        {{- end }}
        {{- include "penwatch.fromSecret" (list "PENWATCH_TOKEN" (include "penwatch.secret" .) "admin-token") | nindent 8 }}
        {{- end }}
      resources:
        requests: {cpu: 10m, memory: 256Mi}
        limits: {memory: 1Gi}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: authority, mountPath: /authority}
  volumes:
    {{- include "penwatch.volumes" . | nindent 4 }}
    - name: authority
      secret:
        secretName: {{ $public | default (include "penwatch.tlsSecret" .) | quote }}
        items: [{key: ca.crt, path: ca.crt}]
        optional: true
