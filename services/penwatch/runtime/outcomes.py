"""How a gRPC call ends: its status, its count, and a line in the log if it failed."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import grpc
import structlog
from cachetools import TTLCache
from grpc import StatusCode

from penwatch.errors import PenwatchError
from penwatch.runtime.contract import STATUSES
from penwatch.runtime.metrics import RPC_SECONDS, RPCS
from penwatch.runtime.trace import REQUEST_HEADER, received_trace, trace

OUR_FAULTS = (StatusCode.UNAVAILABLE, StatusCode.INTERNAL)
REPEAT_AFTER_S, MOST_LINES = 60, 1000
log = structlog.get_logger()


class Outcomes:
    """Of one method. Callers repeat a failed call, so its line is not repeated for a minute."""

    def __init__(self, method: str, *, timed: bool) -> None:
        self._method, self._timed, self._lock = method, timed, threading.Lock()
        self._told: TTLCache[tuple[StatusCode, str], bool] = TTLCache(MOST_LINES, REPEAT_AFTER_S)
        # Prometheus cannot see the step from no series to 1.
        for code in (StatusCode.OK, *OUR_FAULTS):
            RPCS.labels(method, code.name)

    @contextmanager
    def of_call(self, context: grpc.ServicerContext) -> Iterator[None]:
        method, began_s, code = self._method, time.perf_counter(), StatusCode.CANCELLED
        trace.set(ours := received_trace(dict(context.invocation_metadata())))
        context.set_trailing_metadata(((REQUEST_HEADER, ours.request_id),))
        try:
            yield
            code = StatusCode.OK
        except Exception as error:
            trace.set(ours)
            status = next(
                (STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES),
                StatusCode.INTERNAL,
            )
            if context.is_active():
                self._tell(code := status, error)
            unforeseen = f"{method} failed; the server's log has the cause under {ours.request_id}"
            context.abort(
                status, str(error)[:2000] if isinstance(error, PenwatchError) else unforeseen
            )
        finally:
            RPCS.labels(method, code.name).inc()
            if self._timed:
                RPC_SECONDS.labels(method).observe(time.perf_counter() - began_s)

    def _tell(self, code: StatusCode, error: Exception) -> None:
        call = log.bind(method=self._method, code=code.name)
        if not isinstance(error, PenwatchError):
            call.exception("a call failed")
        elif self._is_news(code):
            if code in OUR_FAULTS:
                call.warning("a call failed", reason=str(error))
            else:
                # The reason may quote the request, and a password may be in the wrong field of it.
                call.info("a call was refused")

    def _is_news(self, code: StatusCode) -> bool:
        key = code, trace.get().camera
        with self._lock:
            if news := key not in self._told and len(self._told) < MOST_LINES:
                self._told[key] = True
        return news
