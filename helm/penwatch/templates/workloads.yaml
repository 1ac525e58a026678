{{- range $role := without (include "penwatch.components" . | fromJsonArray) "triton" }}
{{- $it := list $ $role }}
{{- $stores := has $role (list "welfare" "registry") }}
{{- $ownDatabase := and $stores $.Values.database.existingSecret }}
{{- $evidence := $.Values.evidence }}
{{- $evidenceVolume := and (eq $role "welfare") (not $evidence.s3.url) }}
{{- $public := and (eq $role "gateway") $.Values.gateway.tlsSecret }}
---
apiVersion: apps/v1
kind: {{ eq $role "ingest" | ternary "StatefulSet" "Deployment" }}
metadata: {{- include "penwatch.metadata" $it | nindent 2 }}
spec:
  {{- if eq $role "ingest" }}
  serviceName: {{ include "penwatch.name" $ }}-ingest
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {{- include "penwatch.claim" (list $ $.Values.ingest) | nindent 8 }}
  {{- else }}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  {{- end }}
  {{- include "penwatch.workload" $it | nindent 2 }}
    spec:
      {{- include "penwatch.pod" $it | nindent 6 }}
      {{- if and (eq $role "welfare") $evidence.s3.serviceAccountName }}
      serviceAccountName: {{ quote $evidence.s3.serviceAccountName }}
      {{- end }}
      {{- if and $evidenceVolume (eq $evidence.volume.accessMode "ReadWriteOnce") }}
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{- include "penwatch.componentSelector" $it | nindent 18 }}
      {{- end }}
      {{- if and $stores (include "penwatch.bundlesDatabase" $) }}
      initContainers:
        - name: wait-for-database
          {{- include "penwatch.image" (list $ $.Values.postgresql.image) | nindent 10 }}
          command:
            - sh
            - -c
            - trap exit TERM; until pg_isready --username=penwatch --host="$0"; do sleep 2; done
            - {{ include "penwatch.host" (list $ "postgresql") }}
          {{- include "penwatch.smallResources" $ | nindent 10 }}
      {{- else if and (eq $role "ingest") $.Values.central.address }}
      initContainers: {{- include "penwatch.trust" $ | nindent 8 }}
      {{- end }}
      containers:
        - name: {{ $role }}
          {{- include "penwatch.image" (list $ $.Values.image) | nindent 10 }}
          args: [serve, {{ $role }}]
          env: {{- include "penwatch.settings" $it | nindent 12 }}
          {{- if and (eq $role "welfare") $evidence.s3.existingSecret }}
          envFrom:
            - secretRef: {name: {{ quote $evidence.s3.existingSecret }}}
          {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: probes, containerPort: 50052}
            - {name: metrics, containerPort: 9090}
            {{- if eq $role "gateway" }}
            - {name: https, containerPort: 8080}
            {{- end }}
          startupProbe:
            grpc: {port: 50052, service: live}
            periodSeconds: 2
            timeoutSeconds: 5
            # A service that has a database migrates it first, or waits for the replica that does.
            failureThreshold: {{ $stores | ternary 900 90 }}
          readinessProbe:
            {{- if eq $role "gateway" }}
            httpGet: {port: https, scheme: HTTPS, path: /healthz}
            {{- else }}
            grpc: {port: 50052, service: ready}
            {{- end }}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            grpc: {port: 50052, service: live}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          {{- include "penwatch.drain" $ | nindent 10 }}
          resources: {{ toJson (get $.Values $role).resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /tls}
            {{- if $public }}
            - {name: public, mountPath: /public}
            {{- end }}
            {{- if $ownDatabase }}
            - {name: database, mountPath: /database}
            {{- end }}
            {{- if $evidenceVolume }}
            - {name: evidence, mountPath: /evidence}
            {{- end }}
      volumes:
        {{- include "penwatch.volumes" $ | nindent 8 }}
        {{- if ne $role "ingest" }}
        - name: data
          emptyDir: {}
        {{- end }}
        {{- with $public }}
        - name: public
          secret: {secretName: {{ quote . }}, defaultMode: 288}
        {{- end }}
        {{- with $ownDatabase }}
        - name: database
          secret: {secretName: {{ quote . }}, defaultMode: 288}
        {{- end }}
        {{- if $evidenceVolume }}
        - name: evidence
          persistentVolumeClaim: {claimName: {{ include "penwatch.name" $ }}-evidence}
        {{- end }}
{{- end }}
