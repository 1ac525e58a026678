"""Handlers behind a gRPC server and its guard, with health checks and reflection."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from penwatch.errors import PenwatchError
from penwatch.runtime.contract import KEEPALIVE, MESSAGE_LIMIT, PING_MS, Method
from penwatch.runtime.guard import STREAMS, Guard, Line, bearer_secret
from penwatch.runtime.outcomes import Outcomes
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


class Server:
    """It holds its port from the start, and answers while `serving` runs."""

    def __init__(self, address: str, tls: Tls) -> None:
        tls.check_listening(address)
        self.workers = ThreadPoolExecutor(CALLS_AT_ONCE)
        self._server = grpc.server(
            self.workers,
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
        outcomes = Outcomes(method.name, timed=not method.gives_stream)

        def line(context: grpc.ServicerContext) -> Line:
            return Line(
                _secret(context),
                lambda: not self._stopping.is_set() and context.is_active(),
                context.add_callback,
            )

        def unary(request: Any, context: grpc.ServicerContext) -> Any:
            with outcomes.of_call(context):
                return guard.call(method, handler, request, line(context))

        def streaming(given: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            with outcomes.of_call(context):
                yield from guard.stream(method, handler, given, line(context))

        return streaming if method.gives_stream else unary


class _Reflection(reflection.ReflectionServicer):  # type: ignore[misc]
    def __init__(self, names: list[str], guard: Guard) -> None:
        super().__init__(names)
        self._guard, self._outcomes = guard, Outcomes("ServerReflectionInfo", timed=False)

    def ServerReflectionInfo(self, requests: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with (
            self._outcomes.of_call(context),
            self._guard.streaming(self._guard.identify(_secret(context))),
        ):
            yield from super().ServerReflectionInfo(requests, context)


def _secret(context: grpc.ServicerContext) -> str:
    return bearer_secret(str(dict(context.invocation_metadata()).get("authorization", "")))
