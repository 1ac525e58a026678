# A trial on CPUs, for up to eight cameras: the bundled PostgreSQL, evidence on a volume, and no outside
# address. It needs a default StorageClass.
image: {repository: registry.example.com/penwatch}
models:
  image: {repository: registry.example.com/penwatch-models}

# To do without NVIDIA's large image, and run the models in the services:
# triton: {enabled: false}

settings: {history_days: 90, history_gb: 2, evidence_days: 7, evidence_gb: 2}
postgresql: {size: 5Gi}
evidence:
  volume: {size: 5Gi}
ingest: {size: 5Gi}
