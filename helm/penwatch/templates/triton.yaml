{{- if .Values.triton.enabled }}
{{- $it := list . "triton" }}
{{- $triton := .Values.triton }}
{{- $models := .Values.models }}
{{- $probe := list "python3" "-I" "/probe/infer.py" | toJson }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "penwatch.metadata" $it | nindent 2 }}
data:
  infer.py: | {{- .Files.Get "files/infer.py" | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "penwatch.metadata" $it | nindent 2 }}
spec:
  strategy:
    rollingUpdate: {maxSurge: {{ $triton.surge | ternary 1 0 }}, maxUnavailable: {{ $triton.surge | ternary 0 1 }}}
  progressDeadlineSeconds: {{ add $triton.startupSeconds 900 }}
  {{- include "penwatch.workload" $it | nindent 2 }}
    spec:
      {{- include "penwatch.pod" $it | nindent 6 }}
      {{- with $triton.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      {{- with $models.s3.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      {{- if not (or $models.s3.url $models.volume.existingClaim) }}
      initContainers:
        - name: models
          {{- include "penwatch.image" (list . $models.image) | nindent 10 }}
          command: [cp, -R, /models/{{ $models.target }}/., /repository]
          {{- include "penwatch.smallResources" . | nindent 10 }}
          volumeMounts:
            - {name: models, mountPath: /repository}
      {{- end }}
      containers:
        - name: triton
          {{- include "penwatch.image" (list . $triton.image) | nindent 10 }}
          args:
            - tritonserver
            - {{ print "--model-repository=" ($models.s3.url | default "/models") | quote }}
            - --disable-auto-complete-config
            # Triton has no tokens, so it takes only clients with the release's certificate.
            - --grpc-use-ssl=true
            - --grpc-use-ssl-mutual=true
            - --grpc-server-cert=/tls/tls.crt
            - --grpc-server-key=/tls/tls.key
            - --grpc-root-cert=/tls/ca.crt
            # Clients then look the name up again, and so find new replicas.
            - --grpc-max-connection-age=60000
            - --grpc-max-connection-age-grace=35000
            # For the probe alone.
            - --http-address=127.0.0.1
            - --http-thread-count=1
            # Left out, it would follow the HTTP address.
            - --metrics-address=0.0.0.0
            - --metrics-port=9090
            - --metrics-config=summary_latencies=true
            - --log-format=ISO8601
            - --exit-timeout-secs=20
          env:
            - {name: HOME, value: /tmp}
            - {name: ORT_DISABLE_TELEMETRY, value: "1"}
          {{- with $models.s3.existingSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 9090}
          startupProbe:
            exec: {command: {{ $probe }}}
            periodSeconds: 5
            timeoutSeconds: 60
            failureThreshold: {{ div $triton.startupSeconds 5 }}
          readinessProbe:
            exec: {command: {{ $probe }}}
            periodSeconds: 20
            timeoutSeconds: 20
            failureThreshold: 2
          livenessProbe:
            exec: {command: {{ $probe }}}
            periodSeconds: 30
            timeoutSeconds: 30
            failureThreshold: 3
          {{- include "penwatch.drain" . | nindent 10 }}
          resources: {{ toJson $triton.resources }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /tls}
            - {name: shm, mountPath: /dev/shm}
            - {name: probe, mountPath: /probe}
            {{- if not $models.s3.url }}
            - {name: models, mountPath: /models, readOnly: true, subPath: {{ quote $models.volume.subPath }}}
            {{- end }}
            {{- if eq $models.target "tensorrt" }}
            # An engine's name holds its model and its GPU, but not the version of TensorRT.
            - {name: engines, mountPath: /var/cache/tensorrt, subPath: {{ quote $triton.image.tag }}}
            {{- end }}
      volumes:
        {{- include "penwatch.volumes" . | nindent 8 }}
        - name: shm
          emptyDir: {medium: Memory}
        - name: probe
          configMap: {name: {{ include "penwatch.name" . }}-triton}
        {{- range $name, $claim := dict "models" $models.volume.existingClaim "engines" $triton.engineCache.existingClaim }}
        - name: {{ $name }}
          {{- if $claim }}
          persistentVolumeClaim: {claimName: {{ quote $claim }}, readOnly: {{ eq $name "models" }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- end }}
{{- end }}
