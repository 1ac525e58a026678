# The defaults are a trial on CPUs that needs only the two images. See docs/kubernetes.md.

# Built from Containerfile. An empty tag is the chart's appVersion.
image:
  repository: localhost/penwatch
  tag: ""
imagePullPolicy: IfNotPresent
# Names of Secrets.
imagePullSecrets: []
podAnnotations: {}
priorityClassName: ""
# For every volume that the chart claims. Empty for the cluster's default.
storageClass: ""

# More settings of `penwatch serve`, by their names in a settings file. Add the cluster's pod and
# Service ranges to deny_networks, so that no camera or webhook can be aimed at another workload.
settings: {}
#  deny_networks: 10.244.0.0/16,10.96.0.0/12
#  history_days: 400
#  evidence_gb: 10

secrets:
  # In place of the generated one. Its keys are service-token and, unless this is a farm,
  # secret-key, admin-token and (for the bundled PostgreSQL) database-password.
  existingSecret: ""

tls:
  # In place of the generated certificate, with ca.crt, tls.crt and tls.key. It must serve for both
  # server and client authentication, and name RELEASE-COMPONENT.NAMESPACE.svc for each component.
  existingSecret: ""

# With an address, this is a farm: it runs ingest, tracking, sequence and Triton, and reports there.
central:
  # HOST:PORT of the centre's gRPC address.
  address: ""
  # Ingest takes the cameras that have this site.
  site: ""
  # Its key `token` holds a token with the role ingest.
  tokenSecret: ""
  # The authority of the centre's certificate, as PEM. Empty for the public ones.
  ca: ""

database:
  # Its key `url` is postgresql://USER:PASSWORD@HOST/NAME. Its other keys are files in /database,
  # for ?sslmode=verify-full&sslrootcert=/database/ca.crt. Empty for the bundled PostgreSQL.
  existingSecret: ""

# For a trial: one pod, with no replica and no backup.
postgresql:
  image:
    repository: docker.io/library/postgres
    tag: 17-bookworm
  size: 10Gi
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

# Snapshots and clips. Without s3.url they go to a volume.
evidence:
  s3:
    # s3://BUCKET/PREFIX
    url: ""
    # Its keys become variables: AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION, AWS_ENDPOINT_URL.
    existingSecret: ""
    # For a workload identity in place of keys.
    serviceAccountName: ""
  volume:
    # Each farm may fill settings.evidence_gb of it.
    size: 20Gi
    # With ReadWriteOnce, the replicas of welfare are kept on one node.
    accessMode: ReadWriteOnce

models:
  # Which repository of `penwatch export` Triton runs: cpu, cuda or tensorrt.
  target: cpu
  # Built from Containerfile.models. It is used unless a volume or a bucket is given.
  image:
    repository: localhost/penwatch-models
    tag: ""
  volume:
    existingClaim: ""
    subPath: ""
  s3:
    url: ""
    # Its keys become variables: AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_DEFAULT_REGION.
    existingSecret: ""
    serviceAccountName: ""

# The requests are the costs of docs/sizing.md for eight cameras. Each workload also takes:
#   autoscaling: {maxReplicas: 6, cpuPercent: 70}   # or `metrics`, as in a HorizontalPodAutoscaler
#   nodeSelector: {}
#   tolerations: []
#   spread: required                                # over nodes; by default it is preferred
triton:
  # Without it, ingest and sequence run the shipped models themselves, on the CPU.
  enabled: true
  image:
    repository: nvcr.io/nvidia/tritonserver
    tag: 26.07-py3
  replicas: 1
  resources:
    requests: {cpu: 700m, memory: 1Gi}
    limits: {memory: 4Gi}
  runtimeClassName: ""
  # Turn it off when there is no spare GPU: an upgrade then stops a pod before it starts one.
  surge: true
  # How long loading, building engines and warming up may take.
  startupSeconds: 300
  engineCache:
    # A ReadWriteMany claim. Without one, each new pod builds its TensorRT engines again.
    existingClaim: ""

ingest:
  replicas: 1
  resources:
    requests: {cpu: 500m, memory: 640Mi}
    limits: {memory: 4Gi}
  # Each replica's volume, for its spool (settings.spool_mb) and for uploads.
  size: 10Gi

tracking:
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 512Mi}

sequence:
  replicas: 1
  resources:
    requests: {cpu: 200m, memory: 192Mi}
    limits: {memory: 1Gi}

welfare:
  replicas: 1
  resources:
    requests: {cpu: 150m, memory: 256Mi}
    limits: {memory: 2Gi}

registry:
  replicas: 1
  resources:
    requests: {cpu: 25m, memory: 192Mi}
    limits: {memory: 512Mi}

gateway:
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 1Gi}
  # A kubernetes.io/tls Secret for both hosts. By default the chart's own certificate names them.
  tlsSecret: ""
  # The two outside addresses, each on port 443. An ingress must speak TLS to the gateway.
  grpc:
    host: ""
    service: {type: ClusterIP, annotations: {}}
    ingress: {enabled: false, className: "", annotations: {}}
  dashboard:
    host: ""
    service: {type: ClusterIP, annotations: {}}
    ingress: {enabled: false, className: "", annotations: {}}

networkPolicy:
  enabled: true
  # Who may read port 9090, as the peers of a NetworkPolicy.
  metricsFrom:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}

# See docs/monitoring.md. The first two need the Prometheus Operator. `labels` are those by which
# Prometheus or Grafana finds each, such as {release: kube-prometheus-stack}.
monitoring:
  serviceMonitors:
    enabled: false
    labels: {}
  rules:
    enabled: false
    labels: {}
    # Added to every alert, for routing.
    alertLabels: {}
    # Names of alerts to leave out.
    disabled: []
    # Where those on call can read docs/runbook.md.
    runbookUrl: docs/runbook.md
  dashboards:
    enabled: false
    labels: {grafana_dashboard: "1"}
