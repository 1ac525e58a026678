# One farm's box. It analyses its own cameras and only dials out, so it works behind NAT, and it
# spools while the uplink is down. It holds no database or S3 credentials.
image: {repository: registry.example.com/penwatch}
models:
  image: {repository: registry.example.com/penwatch-models}

central:
  address: api.penwatch.example.com:443
  site: hill
  tokenSecret: penwatch-central
  # If the centre uses the chart's own certificate: --set-file central.ca=penwatch-ca.crt

settings: {spool_mb: 20000}
ingest: {size: 40Gi}
