"""Health checks for an orchestrator, on a port of their own, as the kubelet speaks no TLS."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from penwatch.addresses import host_and_port
from penwatch.errors import PenwatchError

LIVE, READY = "live", "ready"
PROBES_AT_ONCE = 8


class _Probes(health_pb2_grpc.HealthServicer):  # type: ignore[misc]
    def __init__(self, needs: Sequence[Callable[[], object]]) -> None:
        self._needs = {LIVE: (), READY: needs}

    def Check(self, request: Any, context: grpc.ServicerContext) -> Any:
        if request.service not in self._needs:
            context.abort(grpc.StatusCode.NOT_FOUND, f"ask for the service {LIVE} or {READY}")
        try:
            for need in self._needs[request.service]:
                need()
        except PenwatchError as error:
            # Unlike NOT_SERVING, this puts the cause in the pod's events.
            context.abort(grpc.StatusCode.UNAVAILABLE, str(error))
        return health_pb2.HealthCheckResponse(status=health_pb2.HealthCheckResponse.SERVING)


@contextmanager
def answering_probes(
    address: str, workers: ThreadPoolExecutor, needs: Sequence[Callable[[], object]]
) -> Iterator[None]:
    """`workers` also serve the calls, so a process whose calls all hang is not live.

    It is ready while none of `needs` raises.
    """
    host_and_port(address)
    server = grpc.server(
        workers, options=[("grpc.so_reuseport", 0)], maximum_concurrent_rpcs=PROBES_AT_ONCE
    )
    health_pb2_grpc.add_HealthServicer_to_server(_Probes(needs), server)
    try:
        server.add_insecure_port(address)
    except RuntimeError as error:
        raise PenwatchError(f"cannot listen on {address}; is the port free?") from error
    server.start()
    try:
        yield
    finally:
        server.stop(None)
