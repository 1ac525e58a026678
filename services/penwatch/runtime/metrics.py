"""What each process counts for itself, and the port from which Prometheus takes it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from cryptography import x509
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    disable_created_metrics,
    start_http_server,
)
from prometheus_client.registry import Collector

from penwatch.addresses import host_and_port
from penwatch.errors import PenwatchError
from penwatch.measures import STAGE_BOUNDS_S

disable_created_metrics()  # type: ignore[no-untyped-call]
PROCESS = CollectorRegistry()
ProcessCollector(registry=PROCESS)
Info("penwatch_build", "The version.", registry=PROCESS).info({"version": version("penwatch")})
RPCS = Counter("penwatch_rpcs", "gRPC calls that ended.", ["method", "code"], registry=PROCESS)
RPC_SECONDS = Histogram(
    "penwatch_rpc_duration_seconds",
    "The time to answer a gRPC call that is not a stream.",
    ["method"],
    buckets=STAGE_BOUNDS_S,
    registry=PROCESS,
)
HTTP_REQUESTS = Counter(
    "penwatch_http_requests", "HTTP requests that were answered.", ["code"], registry=PROCESS
)
HTTP_SECONDS = Histogram(
    "penwatch_http_duration_seconds",
    "The time until the headers of an HTTP response.",
    buckets=STAGE_BOUNDS_S,
    registry=PROCESS,
)
TASKS = Counter(
    "penwatch_task_runs", "Rounds of background work.", ["task", "outcome"], registry=PROCESS
)
DELIVERIES = Counter(
    "penwatch_webhook_deliveries",
    "Attempts to send a message to a webhook, and messages that were given up.",
    ["outcome"],
    registry=PROCESS,
)


def expiries_of(**files: Path | None) -> dict[str, float]:
    """When each PEM file stops working.

    A chain ends with its first certificate to expire. A bundle of authorities ends with its last,
    as an old one stays in it while it is being replaced.
    """
    found = {}
    for name, path in files.items():
        if path:
            try:
                chain = x509.load_pem_x509_certificates(path.read_bytes())
            except ValueError:
                raise PenwatchError(f"{path} holds no PEM certificate") from None
            ends_s = [each.not_valid_after_utc.timestamp() for each in chain]
            found[name] = min(ends_s) if name == "tls_cert" else max(ends_s)
    return found


@contextmanager
def serving_metrics(
    address: str, expiries_s: dict[str, float], collectors: Iterable[Collector]
) -> Iterator[str]:
    """Gives the page's URL."""
    registry, (host, port) = CollectorRegistry(), host_and_port(address)
    for collector in (PROCESS, *collectors):
        registry.register(collector)
    expiry = Gauge(
        "penwatch_certificate_expiry_timestamp_seconds",
        "When a certificate that this process has loaded expires.",
        ["file"],
        registry=registry,
    )
    for name, time_s in expiries_s.items():
        expiry.labels(name).set(time_s)
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        raise PenwatchError(f"cannot listen on {address}; is the port free?") from error
    with server:
        try:
            yield f"http://{address.rpartition(':')[0]}:{server.server_port}/metrics"
        finally:
            server.shutdown()
