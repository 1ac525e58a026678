"""What each process counts for itself, and the port from which Prometheus takes it."""

import gzip
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import structlog
from cryptography import x509
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from penwatch.addresses import host_and_port
from penwatch.errors import PenwatchError
from penwatch.measures import STAGE_BOUNDS_S

log = structlog.get_logger()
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


class _Scrapes(BaseHTTPRequestHandler):
    server: _Port
    timeout = 30

    def do_GET(self) -> None:
        if urlsplit(self.path).path != "/metrics":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        page = self.server.page()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            page = gzip.compress(page, 1)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)

    def log_message(self, *_: object) -> None:
        pass


class _Port(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, page: Callable[[], bytes]) -> None:
        self.address_family, self.page = socket.AF_INET6 if ":" in host else socket.AF_INET, page
        super().__init__((host, port), _Scrapes)

    def handle_error(self, *_: object) -> None:
        if not isinstance(sys.exception(), OSError):
            log.exception("a scrape failed")


@contextmanager
def serving_metrics(
    address: str, expiries_s: dict[str, float], more: Callable[[], bytes]
) -> Iterator[None]:
    """`more` gives the rest of the page."""
    (registry := CollectorRegistry()).register(PROCESS)
    expiry = Gauge(
        "penwatch_certificate_expiry_timestamp_seconds",
        "When a certificate that this process has loaded expires.",
        ["file"],
        registry=registry,
    )
    for name, time_s in expiries_s.items():
        expiry.labels(name).set(time_s)
    try:
        server = _Port(*host_and_port(address), lambda: generate_latest(registry) + more())
    except OSError as error:
        raise PenwatchError(f"cannot listen on {address}; is the port free?") from error
    with server:
        threading.Thread(target=server.serve_forever, name="metrics", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
