"""How long a replica's stages take and how often they fail, for its heartbeat to report."""

import threading
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from penwatch.measures import BOUNDS_S
from penwatch.v1.leases_pb2 import Measures, Timing

T = TypeVar("T")


class Stopwatch:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._timings = {
            name: Timing(counts=[0] * (len(bounds_s) + 1)) for name, bounds_s in BOUNDS_S.items()
        }

    def add(self, name: str, duration_s: float) -> None:
        timing, bucket = self._timings[name], bisect_left(BOUNDS_S[name], duration_s)
        with self._lock:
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

    def timed(self, stage: str, call: Callable[..., T], *arguments: Any) -> T:
        began_s = time.perf_counter()
        with self.counting_failures(stage):
            result = call(*arguments)
        self.add(stage, time.perf_counter() - began_s)
        return result

    def measures(self) -> Measures:
        with self._lock:
            return Measures(timings=self._timings)
