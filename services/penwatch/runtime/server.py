"""Service objects behind a gRPC server, with health checks and reflection."""

import ipaddress
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from penwatch.errors import PenwatchError, UnavailableError
from penwatch.runtime.contract import MESSAGE_LIMIT, Method, methods_of, service_of

CALLS_AT_ONCE = 16
DRAIN_S = 10


@contextmanager
def serving(services: Mapping[Any, object], address: str) -> Iterator[str]:
    """Serve each role's object while the block runs, and give the address that was bound."""
    host = _loopback_host(address)
    options = [MESSAGE_LIMIT, ("grpc.so_reuseport", 0)]
    server = grpc.server(
        ThreadPoolExecutor(CALLS_AT_ONCE), options=options, maximum_concurrent_rpcs=CALLS_AT_ONCE
    )
    checks, names = health.HealthServicer(), [health.SERVICE_NAME, reflection.SERVICE_NAME]
    for role, target in services.items():
        service = service_of(role)
        handlers = {m.name: _handler(m, getattr(target, m.attribute)) for m in methods_of(service)}
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(service.full_name, handlers)]
        )
        checks.set(service.full_name, health_pb2.HealthCheckResponse.SERVING)
        names.append(service.full_name)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection(names, server)
    try:
        port = server.add_insecure_port(address)
    except RuntimeError as error:
        raise PenwatchError(f"cannot listen on {address}; is the port in use?") from error
    server.start()
    try:
        yield f"{host}:{port}"
    finally:
        checks.enter_graceful_shutdown()
        server.stop(DRAIN_S).wait()


def _loopback_host(address: str) -> str:
    host, _, port = address.rpartition(":")
    try:
        local = host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        local = False
    if not local or not port.isdecimal() or int(port) > 65_535:
        raise PenwatchError(
            f"cannot listen on {address}: calls are neither encrypted nor authenticated, so the"
            " address must be a loopback one with a port, such as 127.0.0.1:50051"
        )
    return host


def _handler(method: Method, call: Callable[[Any], Any]) -> "grpc.RpcMethodHandler[Any, Any]":
    def unary(request: Any, context: grpc.ServicerContext) -> Any:
        with _statuses(context):
            return call(request)

    def streaming(requests: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with _statuses(context):
            yield from call(requests)

    codecs = method.request.FromString, method.response.SerializeToString
    if method.streaming:
        return grpc.stream_stream_rpc_method_handler(streaming, *codecs)
    return grpc.unary_unary_rpc_method_handler(unary, *codecs)


@contextmanager
def _statuses(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except UnavailableError as error:
        context.abort(grpc.StatusCode.UNAVAILABLE, str(error))
    except PenwatchError as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
