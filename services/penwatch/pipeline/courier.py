"""Carrying the spool to the welfare service. Live seconds, the backlog and evidence each have a
lane of their own, so that neither of the last two can hold up the first."""

import math
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import structlog
from google.protobuf.message import Message

from penwatch.errors import LimitError, PenwatchError, UnauthenticatedError, UnavailableError
from penwatch.jobs import repeating
from penwatch.pipeline.spool import Item, Lane, Spool, State
from penwatch.runtime.trace import trace, trace_of_second
from penwatch.v1.leases_pb2 import Replica
from penwatch.v1.welfare_pb2 import RecordRequest

LIVE_S, SECONDS_AT_ONCE, CALLS_AT_ONCE = 10, 60, 4
# Longer would break the objective that a frame is stored within five seconds.
LONGEST_BATCH_S = 3
MEMORY_BYTES = 64 * 2**20
COUNTS = ("spool_bytes", "lost_seconds", "lost_evidence", "set_aside_seconds", "set_aside_evidence")
log = structlog.get_logger()


def merged(requests: Sequence[RecordRequest]) -> RecordRequest:
    """Of one run, in order."""
    return RecordRequest(
        run=requests[-1].run,
        frames=[frame for request in requests for frame in request.frames],
        episodes={e.id: e for request in requests for e in request.episodes}.values(),
        disturbances=[each for request in requests for each in request.disturbances],
    )


class Courier:
    """While the disk is full, a small spool in memory stands in.

    A Record costs the centre much the same whatever it holds, so `batch_s` seconds may share one.
    """

    def __init__(
        self, path: Path, most_bytes: float, call: Callable[[Any], Any], batch_s: float = 1
    ) -> None:
        if not 1 <= batch_s <= LONGEST_BATCH_S:
            raise PenwatchError(f"batch_s must be from 1 to {LONGEST_BATCH_S}, not {batch_s:g}")
        # The last second of a batch is allowed half a second's jitter.
        self._wait_s = batch_s - 0.5 if batch_s > 1 else -math.inf
        self._fighting = set[str]()
        self._call, self._pool = call, ThreadPoolExecutor(CALLS_AT_ONCE)
        self._spools = [
            *_on_disk(path, most_bytes),
            Spool(":memory:", min(most_bytes, MEMORY_BYTES)),
        ]

    def take(self, message: Message, state: State) -> None:
        first, memory = self._spools[0], self._spools[-1]
        try:
            first.put(message, state)
        except sqlite3.Error:
            memory.put(message, state)
            if isinstance(message, RecordRequest):
                with suppress(sqlite3.Error):
                    first.give_up_evidence()
        if isinstance(message, RecordRequest) and message.episodes:
            self._fighting.add(message.run.id)

    def settle(self, shift_s: int) -> None:
        for spool in self._spools:
            # If that cannot be written, they stay held back, and the next start deals with them.
            with suppress(sqlite3.Error):
                spool.settle(shift_s)

    def account(self) -> Replica:
        parts = [spool.account() for spool in self._spools]
        totals: dict[str, Any] = {
            name: sum(getattr(part, name) for part in parts) for name in COUNTS
        }
        return Replica(spool_age_s=max(part.spool_age_s for part in parts), **totals)

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            for spool in self._spools:
                stack.callback(spool.close)
            stack.enter_context(self._pool)
            stack.callback(self._last_round)
            for lane, pause_s in (
                (self.carry_live, 0.05),
                (self.carry_backlog, 0.5),
                (self.carry_evidence, 0.25),
            ):
                stack.enter_context(repeating(lane, pause_s))
            yield

    def carry_live(self) -> bool:
        span_s = time.time() - LIVE_S, math.inf
        due_s = span_s[0], time.time() - self._wait_s
        urgent = [self._fighting.pop() for _ in range(len(self._fighting))]
        jobs = [
            (s, run)
            for s in self._spools
            for run in dict.fromkeys([*urgent, *s.runs(Lane.RECORD, due_s, 10_000)])
        ]
        return any(
            list(self._pool.map(lambda job: self._carry(job[0], job[1], Lane.RECORD, span_s), jobs))
        )

    def carry_backlog(self) -> bool:
        return self._carry_oldest([Lane.RECORD], (-math.inf, time.time() - LIVE_S))

    def carry_evidence(self) -> bool:
        return self._carry_oldest([Lane.STILL, Lane.CLIP], (-math.inf, math.inf))

    def _last_round(self) -> None:
        self._wait_s = -math.inf
        with suppress(PenwatchError):
            self.carry_live()

    def _carry_oldest(self, lanes: Sequence[Lane], span_s: tuple[float, float]) -> bool:
        jobs = [
            (s, run, lane)
            for s in self._spools
            for lane in lanes
            for run in s.runs(lane, span_s, 1)
        ]
        return sum(self._carry(*job, span_s) for job in jobs) > 0

    def _carry(self, spool: Spool, run: str, lane: Lane, span_s: tuple[float, float]) -> bool:
        items = spool.items(run, lane, span_s, SECONDS_AT_ONCE if lane is Lane.RECORD else 1)
        if items:
            self._deliver(spool, items)
        return bool(items)

    def _deliver(self, spool: Spool, items: Sequence[Item]) -> None:
        request = items[0].request if len(items) == 1 else merged([item.request for item in items])
        time_s = next((frame.time_s for frame in getattr(request, "frames", ())), 0)
        trace.set(trace_of_second(request.run.id, request.run.camera_id, time_s))
        try:
            self._call(request)
        except UnavailableError, LimitError, UnauthenticatedError:
            raise
        except Exception as error:
            if len(items) > 1:
                for item in items:
                    self._deliver(spool, [item])
                return
            log.warning(
                "a request was set aside",
                reason=str(error),
                exc_info=not isinstance(error, PenwatchError),
            )
            spool.refuse(items[0])
        else:
            spool.remove(items)


def _on_disk(path: Path, most_bytes: float) -> list[Spool]:
    try:
        return [Spool(path, most_bytes)]
    except sqlite3.OperationalError as error:
        log.error("the spool cannot be opened, so results wait in memory", reason=str(error))
        return []
    except sqlite3.DatabaseError as error:
        kept = path.rename(path.with_suffix(f".damaged-{round(time.time())}"))
        log.error(
            "the spool was damaged, and a new one is begun", reason=str(error), kept=str(kept)
        )
        return [Spool(path, most_bytes)]
