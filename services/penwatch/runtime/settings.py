"""Everything that `penwatch serve` can be told. Each is a flag, a variable and a key of a file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


def _setting(default: Any, metavar: str, meaning: str) -> Any:
    return field(default=default, metadata={"metavar": metavar, "help": meaning})


def _secret() -> Any:
    """It has no flag, as any user of the machine can read a command line."""
    return field(default="", repr=False)


def _address(role: str) -> Any:
    return _setting("", "HOST:PORT", f"Where {role} is, if it is not in this process.")


@dataclass(frozen=True)
class Settings:
    listen: str = _setting("127.0.0.1:50051", "HOST:PORT", "For gRPC.")
    http: str = _setting("", "HOST:PORT", "For the dashboard: 127.0.0.1:8080, or a free port.")
    public_url: str = _setting("", "URL", "The dashboard's address as users reach it, for links.")
    metrics_listen: str = _setting(
        "", "HOST:PORT", "For Prometheus, at /metrics. Off unless given."
    )
    probes_listen: str = _setting("", "HOST:PORT", "For plain gRPC health checks: live and ready.")
    data: Path = _setting(
        Path("penwatch-data"), "DIR", "For the spool, and for what has no other place."
    )
    database: str = field(
        default="",
        repr=False,
        metadata={"metavar": "URL", "help": "postgresql://..., in place of SQLite."},
    )
    evidence: str = _setting(
        "", "URL", "s3://BUCKET/PREFIX, or file:///FOLDER that replicas share."
    )

    registry: str = _address("the registry")
    tracking: str = _address("tracking")
    sequence: str = _address("sequence")
    welfare: str = _address("welfare")
    ingest: str = _address("ingest")
    models: Path | None = _setting(None, "DIR", "A model repository in place of the shipped one.")
    triton: str = _setting("", "HOST:PORT", "Run the models on this Triton server.")
    site: str = _setting("", "NAME", "Ingest takes only the cameras of this site.")

    tls_cert: Path | None = _setting(None, "FILE", "This process's certificate.")
    tls_key: Path | None = _setting(None, "FILE", "Its key.")
    tls_ca: Path | None = _setting(None, "FILE", "Trust servers that this authority signed.")
    tls_client_ca: Path | None = _setting(None, "FILE", "Take only gRPC clients that it signed.")
    plaintext: bool = _setting(False, "", "Allow unencrypted connections beyond loopback.")
    allow_networks: str = _setting(
        "", "CIDR,...", "Cameras and webhooks may be here, though the platform is."
    )
    deny_networks: str = _setting("", "CIDR,...", "They may not be here.")

    spool_mb: float = _setting(2000, "N", "The most that ingest keeps while the uplink is down.")
    batch_s: float = _setting(1, "N", "Seconds that ingest sends in one call, from 1 to 3.")
    history_days: float = _setting(400, "N", "How long history and alerts are kept.")
    history_gb: float = _setting(30, "N", "The most history for one farm.")
    evidence_days: float = _setting(30, "N", "How long snapshots and clips are kept.")
    evidence_gb: float = _setting(10, "N", "The most evidence for one farm.")

    secret_key: str = _secret()
    service_token: str = _secret()
    ingest_token: str = _secret()
    admin_token: str = _secret()
