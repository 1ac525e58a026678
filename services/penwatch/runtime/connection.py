"""Calls to another process, which raise the errors that its service object raised."""

import json
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import grpc

from penwatch.errors import UnauthenticatedError, UnavailableError
from penwatch.runtime.contract import KEEPALIVE, MESSAGE_LIMIT, STATUSES, Method, methods
from penwatch.runtime.trace import trace_headers
from penwatch.runtime.transport import Tls, target_of

DEADLINE_S, STREAM_DEADLINE_S = 60, 7 * 86_400
# These are soon stale, so it is better to ask again than to wait.
QUICK, QUICK_DEADLINE_S = ("Heartbeat", "PutPicture", "WhoAmI"), 6
SLOWEST_BYTES_PER_S = 10_000
RETRIES = {
    "maxAttempts": 5,
    "initialBackoff": "0.3s",
    "maxBackoff": "3s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
RECONNECTING = [("grpc.max_reconnect_backoff_ms", 2000), ("grpc.initial_reconnect_backoff_ms", 200)]
ERRORS = {status: error for error, status in STATUSES.items()}


class Connection:
    """Calls are spread over every address that the name has."""

    def __init__(self, address: str, tls: Tls, *, retrying: bool = True) -> None:
        self._address = address
        repeatable = [
            {"service": method.service, "method": method.name}
            for method in methods().values()
            if not (
                method.gives_stream
                or method.name.startswith(("Create", "Delete", "Change", *QUICK))
            )
        ]
        config = {
            "loadBalancingConfig": [{"round_robin": {}}],
            "methodConfig": [{"name": repeatable, "retryPolicy": RETRIES}] * retrying,
        }
        options = [
            MESSAGE_LIMIT,
            *KEEPALIVE,
            *RECONNECTING,
            ("grpc.dns_min_time_between_resolutions_ms", 2000),
            ("grpc.service_config", json.dumps(config)),
        ]
        self._channel = (
            grpc.secure_channel(target_of(address), tls.channel_credentials(), options)
            if tls.dials_encrypted(address)
            else grpc.insecure_channel(target_of(address), options)
        )
        self._stub, self._closed = cache(self._new_stub), threading.Event()

    @property
    def is_closed(self) -> bool:
        return self._closed.is_set()

    def close(self) -> None:
        self._closed.set()
        self._channel.close()

    def call(self, request: Any, secret: str) -> Any:
        method = methods()[type(request)]
        deadline_s = QUICK_DEADLINE_S if method.name in QUICK else DEADLINE_S
        deadline_s += request.ByteSize() / SLOWEST_BYTES_PER_S
        with self._errors():
            return self._stub(method)(request, timeout=deadline_s, metadata=_metadata(secret))

    def stream(
        self,
        method: Method,
        request: Any,
        secret: str,
        when_ended: Callable[[Callable[[], object]], object] = lambda _: None,
    ) -> Generator[Any]:
        """`request` is an iterable of them if the method takes a stream."""
        failures: list[Exception] = []

        def sent(requests: Iterable[Any]) -> Iterator[Any]:
            # gRPC reads these in a thread of its own, which would log a failure and lose it.
            try:
                yield from requests
            except Exception as error:
                failures.append(error)
                started.wait()
                call.cancel()

        started = threading.Event()
        with self._errors(failures):
            call = self._stub(method)(
                sent(request) if method.takes_stream else request,
                timeout=STREAM_DEADLINE_S,
                metadata=_metadata(secret),
            )
            started.set()
            when_ended(call.cancel)
            try:
                yield from call
            finally:
                call.cancel()

    def _new_stub(self, method: Method) -> Any:
        return getattr(self._channel, method.shape)(
            f"/{method.service}/{method.name}",
            method.request.SerializeToString,
            method.response.FromString,
        )

    @contextmanager
    def _errors(self, earlier: Iterable[Exception] = ()) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            for cause in earlier:
                raise cause from None
            if (kind := ERRORS.get(error.code(), UnavailableError)) is UnavailableError:
                raise kind(f"the server at {self._address} failed: {error.details()}") from None
            raise kind(error.details()) from None
        except ValueError:
            if self._closed.is_set():
                raise UnavailableError("the connection has been closed") from None
            raise


def _metadata(secret: str) -> list[tuple[str, str]]:
    if not (secret.isascii() and secret.isprintable()):
        raise UnauthenticatedError("a token holds only plain letters, digits and signs")
    return [("authorization", f"Bearer {secret}")] * bool(secret) + trace_headers()
