"""Handlers behind a gRPC server and its guard, with health checks and reflection."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from typing import Any

import grpc
import structlog
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from penwatch.caller import Caller
from penwatch.errors import PenwatchError, UnavailableError
from penwatch.runtime.contract import KEEPALIVE, MESSAGE_LIMIT, PING_MS, STATUSES, Method
from penwatch.runtime.guard import STREAMS, Guard, check_farm
from penwatch.runtime.switchboard import Handler
from penwatch.runtime.transport import Tls

CALLS_AT_ONCE = STREAMS + 128
DRAIN_S = 10
OPTIONS = [
    MESSAGE_LIMIT,
    *KEEPALIVE,
    ("grpc.so_reuseport", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", PING_MS // 2),
    # Clients then look the name up again, and so find new replicas. Open streams go on.
    ("grpc.max_connection_age_ms", 60_000),
]
log = structlog.get_logger()


class Server:
    """It holds its port from the start, and answers while `serving` runs."""

    def __init__(self, address: str, tls: Tls) -> None:
        tls.check_listening(address)
        self._server = grpc.server(
            ThreadPoolExecutor(CALLS_AT_ONCE),
            options=OPTIONS,
            maximum_concurrent_rpcs=CALLS_AT_ONCE,
        )
        self._stopping = threading.Event()
        try:
            if credentials := tls.server_credentials():
                port = self._server.add_secure_port(address, credentials)
            else:
                port = self._server.add_insecure_port(address)
        except RuntimeError as error:
            doubt = ", and do the certificate and its key match" * bool(tls.cert)
            raise PenwatchError(f"cannot listen on {address}; is the port free{doubt}?") from error
        self.address = f"{address.rpartition(':')[0]}:{port}"

    @contextmanager
    def serving(self, handlers: Mapping[Method, Handler], guard: Guard) -> Iterator[None]:
        services: dict[str, dict[str, Any]] = defaultdict(dict)
        for method, handler in handlers.items():
            wrap = getattr(grpc, f"{method.shape}_rpc_method_handler")
            services[method.service][method.name] = wrap(
                self._guarded(method, handler, guard),
                method.request.FromString,
                method.response.SerializeToString,
            )
        checks = health.HealthServicer()
        for name, calls in services.items():
            self._server.add_generic_rpc_handlers(
                [grpc.method_handlers_generic_handler(name, calls)]
            )
            checks.set(name, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(checks, self._server)
        names = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection_pb2_grpc.add_ServerReflectionServicer_to_server(
            _Reflection(names, guard), self._server
        )
        self._server.start()
        try:
            yield
        finally:
            checks.enter_graceful_shutdown()
            self._stopping.set()
            self._server.stop(DRAIN_S).wait()

    def _guarded(self, method: Method, handler: Handler, guard: Guard) -> Callable[..., Any]:
        def admitted(context: grpc.ServicerContext) -> Caller:
            secret = _secret(context)

            def check() -> None:
                if self._stopping.is_set() or not context.is_active():
                    raise UnavailableError("this replica is stopping; call again")
                guard.identify(secret)

            return Caller(guard.admit(method, secret), secret, check, context.add_callback)

        def checked(requests: Iterator[Any], caller: Caller) -> Iterator[Any]:
            for number, request in enumerate(requests):
                guard.identify(caller.secret)
                check_farm(method, caller, request, first=not number)
                yield request

        def unary(request: Any, context: grpc.ServicerContext) -> Any:
            with _statuses(context, method.name):
                caller = admitted(context)
                check_farm(method, caller, request)
                return handler(request, caller)

        def streaming(given: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            with _statuses(context, method.name):
                caller = admitted(context)
                with guard.streaming(caller.token):
                    requests = checked(given if method.takes_stream else iter([given]), caller)
                    if (first := next(requests, None)) is None:
                        raise PenwatchError("the stream was closed before any message was sent")
                    given = chain([first], requests) if method.takes_stream else first
                    for response in handler(given, caller):
                        guard.identify(caller.secret)
                        yield response

        return streaming if method.gives_stream else unary


class _Reflection(reflection.ReflectionServicer):  # type: ignore[misc]
    def __init__(self, names: list[str], guard: Guard) -> None:
        super().__init__(names)
        self._guard = guard

    def ServerReflectionInfo(self, requests: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with (
            _statuses(context, "reflection"),
            self._guard.streaming(self._guard.identify(_secret(context))),
        ):
            yield from super().ServerReflectionInfo(requests, context)


def _secret(context: grpc.ServicerContext) -> str:
    scheme, _, secret = str(dict(context.invocation_metadata()).get("authorization", "")).partition(
        " "
    )
    return secret.strip() if scheme.lower() == "bearer" else ""


@contextmanager
def _statuses(context: grpc.ServicerContext, method: str) -> Iterator[None]:
    try:
        yield
    except PenwatchError as error:
        context.abort(
            next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES),
            str(error)[:2000],
        )
    except Exception:
        if context.is_active():
            log.exception("a call failed", method=method)
        context.abort(grpc.StatusCode.INTERNAL, f"{method} failed; the server's log has the cause")
