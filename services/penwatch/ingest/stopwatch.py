"""How long a replica's stages take and how often they fail, for its heartbeat to report."""

import threading
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from penwatch.measures import BOUNDS_S
from penwatch.v1.leases_pb2 import Measures, Timing


class Stopwatch:
    def __init__(self) -> None:
        self._lock, self._timings = threading.Lock(), _zeros()

    def add(self, name: str, duration_s: float) -> None:
        bucket = bisect_left(BOUNDS_S[name], duration_s)
        with self._lock:
            timing = self._timings[name]
            timing.counts[bucket] += 1
            timing.sum_s += duration_s

    @contextmanager
    def counting_failures(self, stage: str) -> Iterator[None]:
        try:
            yield
        except Exception:
            with self._lock:
                self._timings[stage].failures += 1
            raise

    def timed[T](self, stage: str, call: Callable[..., T], *arguments: Any) -> T:
        began_s = time.perf_counter()
        with self.counting_failures(stage):
            result = call(*arguments)
        self.add(stage, time.perf_counter() - began_s)
        return result

    def measures(self) -> Measures:
        with self._lock:
            return Measures(timings=self._timings)

    def drain(self) -> Measures:
        """Starts again from nothing, for another stopwatch to absorb these."""
        with self._lock:
            timings, self._timings = self._timings, _zeros()
        return Measures(timings=timings)

    def absorb(self, measures: Measures) -> None:
        with self._lock:
            for name, more in measures.timings.items():
                timing = self._timings[name]
                timing.counts[:] = map(sum, zip(timing.counts, more.counts, strict=True))
                timing.sum_s += more.sum_s
                timing.failures += more.failures


def _zeros() -> dict[str, Timing]:
    return {name: Timing(counts=[0] * (len(bounds_s) + 1)) for name, bounds_s in BOUNDS_S.items()}
