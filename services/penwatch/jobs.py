"""Work that is done again and again in the background, whatever became of the last time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import structlog

from penwatch.errors import PenwatchError
from penwatch.runtime.metrics import TASKS

PAUSE_AFTER_FAILURE_S, LONGEST_STOP_S = 1, 5
log = structlog.get_logger()


@contextmanager
def repeating(work: Callable[[], object], pause_s: float) -> Iterator[None]:
    """While the block runs. There is no pause after work that returns True."""
    stop, name = threading.Event(), getattr(work, "__name__", "job")
    done, failed = TASKS.labels(name, "done"), TASKS.labels(name, "failed")

    def loop() -> None:
        wait_s, complaint = 0.0, ""
        while not stop.wait(wait_s):
            try:
                wait_s, complaint = 0 if work() is True else pause_s, ""
                done.inc()
            except Exception as error:
                failed.inc()
                wait_s = PAUSE_AFTER_FAILURE_S
                if str(error) != complaint:
                    unforeseen = not isinstance(error, PenwatchError)
                    log.warning("a job failed", job=name, reason=str(error), exc_info=unforeseen)
                complaint = str(error)

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(LONGEST_STOP_S)
