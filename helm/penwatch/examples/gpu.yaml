# A centre for many farms: TensorRT on GPU nodes, an external PostgreSQL, evidence in S3, and two
# load balancers. Make the Secrets and the claim that it names first. docs/sizing.md gives the counts.
image: {repository: registry.example.com/penwatch}
models:
  image: {repository: registry.example.com/penwatch-models}
  target: tensorrt

settings:
  # The cluster's own pod and Service ranges.
  deny_networks: 10.244.0.0/16,10.96.0.0/12

database: {existingSecret: penwatch-database}
evidence:
  s3: {url: "s3://penwatch/evidence", existingSecret: penwatch-s3}

triton:
  replicas: 2
  resources:
    requests: {cpu: "4", memory: 8Gi}
    limits: {memory: 16Gi, nvidia.com/gpu: 1}
  nodeSelector: {nvidia.com/gpu.present: "true"}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  spread: required
  surge: false
  # A pod builds its engines and runs the warm-up of each config before it takes calls.
  startupSeconds: 1800
  engineCache: {existingClaim: penwatch-engines}

ingest:
  replicas: 4
  autoscaling: {maxReplicas: 40}
  resources:
    requests: {cpu: "1", memory: 2Gi}
# These three are bound by one thread, so they scale out at about 0.6 of a core.
tracking:
  replicas: 2
  autoscaling: {maxReplicas: 12}
  resources:
    requests: {cpu: 850m}
sequence:
  replicas: 2
  autoscaling: {maxReplicas: 12}
  resources:
    requests: {cpu: 850m}
welfare:
  replicas: 2
  autoscaling: {maxReplicas: 8}
  resources:
    requests: {cpu: 850m, memory: 512Mi}
registry: {replicas: 2}

gateway:
  replicas: 2
  tlsSecret: penwatch-public-tls
  grpc:
    host: api.penwatch.example.com
    service: {type: LoadBalancer}
  dashboard:
    host: penwatch.example.com
    service: {type: LoadBalancer}
