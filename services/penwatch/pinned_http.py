"""HTTP to an address that a user chose: checked once, dialled as checked, and never redirected."""

import hashlib
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from urllib.parse import SplitResult

import httpx

from penwatch.addresses import Reach, endpoint_of
from penwatch.errors import UnavailableError

TIMEOUT_S = 10


@cache
def _trusting_authorities() -> ssl.SSLContext:
    return ssl.create_default_context()


def tls_context(certificate_sha256: str) -> ssl.SSLContext:
    """With a fingerprint, that very certificate is trusted, whatever its name and dates."""
    if not certificate_sha256:
        return _trusting_authorities()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE

    class Pinned(ssl.SSLSocket):
        def do_handshake(self, block: bool = False) -> None:
            super().do_handshake(block)
            shown = hashlib.sha256(self.getpeercert(True) or b"").hexdigest()
            if shown != certificate_sha256:
                raise UnavailableError(f"its certificate has changed; the SHA-256 is now {shown}")

    context.sslsocket_class = Pinned
    return context


@contextmanager
def explained(ip: str, port: int) -> Iterator[None]:
    """Libraries put the whole address into their messages, so none of their text is passed on."""
    try:
        yield
    except (OSError, httpx.HTTPError) as error:
        raise UnavailableError(_reason(error, ip, port)) from None


def _reason(error: BaseException | None, ip: str, port: int) -> str:
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted{_fingerprint(ip, port)}"
        if isinstance(error, ssl.SSLError):
            return "it does not speak TLS on that port"
        if isinstance(error, ConnectionRefusedError):
            return "the connection was refused"
        if isinstance(error, socket.timeout | httpx.TimeoutException):
            return f"it did not answer within {TIMEOUT_S} s"
        error = error.__cause__ or error.__context__
    return "the connection failed"


def _fingerprint(ip: str, port: int) -> str:
    try:
        shown = ssl.get_server_certificate((ip, port), timeout=TIMEOUT_S)
    except OSError:
        return ""
    return f"; its SHA-256 is {hashlib.sha256(ssl.PEM_cert_to_DER_cert(shown)).hexdigest()}"


@contextmanager
def fetched(
    url: SplitResult,
    reach: Reach,
    *,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    auth: httpx.Auth | None = None,
    certificate_sha256: str = "",
) -> Iterator[httpx.Response]:
    """A POST if there is a body. The response's own body has not been read."""
    host, port = endpoint_of(url)
    ip = reach.resolve(host, port)
    context = tls_context(certificate_sha256)
    with (
        explained(ip, port),
        httpx.Client(verify=context, trust_env=False, timeout=TIMEOUT_S) as client,
        client.stream(
            "GET" if body is None else "POST",
            httpx.URL(url.geturl()).copy_with(host=ip),
            content=body,
            headers={
                "Host": url.netloc.rpartition("@")[2],
                "Accept-Encoding": "identity",
                **(headers or {}),
            },
            auth=auth,
            extensions={"sni_hostname": host},
        ) as response,
    ):
        yield response
