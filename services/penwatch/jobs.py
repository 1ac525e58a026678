"""Work that is done again and again in the background, whatever became of the last time."""

import gc
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import structlog

from penwatch.errors import PenwatchError
from penwatch.runtime.metrics import TASKS
from penwatch.runtime.trace import Trace, trace

PAUSE_AFTER_FAILURE_S, LONGEST_STOP_S, COMPLAIN_EVERY_S = 1, 5, 60
COLLECT_EVERY_S = 20
log = structlog.get_logger()


@contextmanager
def repeating(work: Callable[[], object], pause_s: float) -> Iterator[None]:
    """While the block runs. There is no pause after work that returns True."""
    stop, name = threading.Event(), getattr(work, "__name__", "job")
    done, failed = TASKS.labels(name, "done"), TASKS.labels(name, "failed")

    def loop() -> None:
        wait_s, complained_s = 0.0, dict[type[Exception], float]()
        while not stop.wait(wait_s):
            trace.set(Trace())
            try:
                wait_s = 0 if work() is True else pause_s
                done.inc()
            except Exception as error:
                failed.inc()
                wait_s = PAUSE_AFTER_FAILURE_S
                if time.monotonic() - complained_s.get(type(error), -math.inf) > COMPLAIN_EVERY_S:
                    complained_s[type(error)] = time.monotonic()
                    unforeseen = not isinstance(error, PenwatchError)
                    log.warning("a job failed", job=name, reason=str(error), exc_info=unforeseen)

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(LONGEST_STOP_S)


def collecting_garbage() -> AbstractContextManager[None]:
    """For a process that has been set up.

    A closed stream's decoder and frames are held in cycles, and Python's collector, which counts
    objects and not bytes, would leave them for many minutes.
    """
    gc.freeze()
    return repeating(gc.collect, COLLECT_EVERY_S)
