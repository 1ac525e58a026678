"""A service in another process, with the methods and the errors of its service object."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import grpc

from penwatch.errors import PenwatchError, UnavailableError
from penwatch.runtime.contract import MESSAGE_LIMIT, Method, methods_of, service_of

DEADLINE_S = 60
STREAM_DEADLINE_S = 24 * 3600
# Every unary call may be repeated: two services keep no state, and Record counts a second once.
RETRIES = {
    "maxAttempts": 5,
    "initialBackoff": "0.3s",
    "maxBackoff": "3s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE", "RESOURCE_EXHAUSTED"],
}


@contextmanager
def remote_service(role: str, address: str) -> Iterator[Any]:
    service = service_of(role)
    unary = [
        {"service": service.full_name, "method": m.name}
        for m in methods_of(service)
        if not m.streaming
    ]
    config = {"methodConfig": [{"name": unary, "retryPolicy": RETRIES}] * bool(unary)}
    options = [MESSAGE_LIMIT, ("grpc.service_config", json.dumps(config))]
    with grpc.insecure_channel(address, options) as channel:
        where = f"the {role} service at {address}"
        calls = {
            m.attribute: _call(channel, service.full_name, m, where) for m in methods_of(service)
        }
        yield SimpleNamespace(**calls)


def _call(channel: grpc.Channel, service: str, method: Method, where: str) -> Callable[[Any], Any]:
    connect = channel.stream_stream if method.streaming else channel.unary_unary
    stub: Any = connect(
        f"/{service}/{method.name}", method.request.SerializeToString, method.response.FromString
    )

    def unary(request: Any) -> Any:
        with _errors(where):
            return stub(request, timeout=DEADLINE_S)

    def streaming(requests: Any) -> Iterator[Any]:
        with _errors(where):
            yield from stub(requests, timeout=STREAM_DEADLINE_S)

    return streaming if method.streaming else unary


@contextmanager
def _errors(where: str) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        if error.code() is grpc.StatusCode.INVALID_ARGUMENT:
            raise PenwatchError(error.details()) from error
        raise UnavailableError(f"{where} failed: {error.details()}") from error
