{{- if include "penwatch.bundlesDatabase" . }}
{{- $it := list . "postgresql" }}
{{- $probe := "{command: [pg_isready, --host=127.0.0.1, --username=penwatch]}" }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "penwatch.metadata" $it | nindent 2 }}
data:
  pg_hba.conf: |
    local all all trust
    hostssl all all all scram-sha-256
---
apiVersion: v1
kind: Service
metadata: {{- include "penwatch.metadata" $it | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "penwatch.componentSelector" $it | nindent 4 }}
  ports:
    - {name: postgresql, port: 5432}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "penwatch.metadata" $it | nindent 2 }}
spec:
  serviceName: {{ include "penwatch.name" . }}-postgresql
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {{- include "penwatch.claim" (list . .Values.postgresql) | nindent 8 }}
  {{- include "penwatch.workload" $it | nindent 2 }}
    spec:
      {{- include "penwatch.pod" $it | nindent 6 }}
      containers:
        - name: postgresql
          {{- include "penwatch.image" (list . .Values.postgresql.image) | nindent 10 }}
          args:
            - postgres
            - --listen_addresses=*
            - --max_connections=200
            - --hba_file=/config/pg_hba.conf
            - --ssl=on
            - --ssl_cert_file=/tls/tls.crt
            - --ssl_key_file=/tls/tls.key
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/penwatch}
            - {name: POSTGRES_USER, value: penwatch}
            - {name: POSTGRES_DB, value: penwatch}
            {{- include "penwatch.fromSecret" (list "POSTGRES_PASSWORD" (include "penwatch.secret" .) "database-password") | nindent 12 }}
          ports:
            - {name: postgresql, containerPort: 5432}
          startupProbe:
            exec: {{ $probe }}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 900
          readinessProbe:
            exec: {{ $probe }}
            timeoutSeconds: 5
          livenessProbe:
            exec: {{ $probe }}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 10
          resources: {{ toJson .Values.postgresql.resources }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /tls}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: config, mountPath: /config}
      volumes:
        {{- include "penwatch.volumes" . | nindent 8 }}
        - name: socket
          emptyDir: {}
        - name: config
          configMap: {name: {{ include "penwatch.name" . }}-postgresql}
{{- end }}
