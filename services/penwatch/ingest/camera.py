"""A camera that ingest dials. One thread reads it and never waits; another analyses what it can."""

import queue
import random
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import partial

import structlog
from google.protobuf.message import Message

from penwatch.addresses import Reach
from penwatch.errors import PenwatchError, UnavailableError
from penwatch.ingest.meter import Meter
from penwatch.ingest.sampling import DUE_PER_S, Chosen, by_second, choose
from penwatch.ingest.session import Patience, Session, Tools
from penwatch.v1.leases_pb2 import Assignment
from penwatch.video.dialling import dialled
from penwatch.video.frame import SourceFrame
from penwatch.video.live import live_frames

QUEUED_S = 2
# A camera goes without its turn after this long, in case those that have one are stuck.
LONGEST_WAIT_S = 0.6
# A shorter break keeps the animals' identities.
RUN_ENDS_AFTER_S = 20
# Once stopped, the reader hands over what it holds as soon as it has another frame.
LAST_FRAME_AFTER_S, POLL_S = 1.5, 0.25
FIRST_RETRY_S, LONGEST_RETRY_S = 1, 20
log = structlog.get_logger()


def dial_of(assignment: Assignment) -> tuple[str, ...]:
    """A change to anything else needs no new connection."""
    camera = assignment.camera
    return camera.url, camera.username, camera.password, camera.certificate_sha256, assignment.fault


class DialledCamera:
    def __init__(
        self,
        assignment: Assignment,
        tools: Tools,
        reach: Reach,
        send: Callable[[Message], object],
        now: Callable[[], float],
    ) -> None:
        self.meter, self._reach, self._now = Meter(), reach, now
        self.session = Session(
            assignment, tools, self.meter, Patience(self.meter, self._check), send, now
        )
        self._queue, self._stop = queue.Queue[list[Chosen]](QUEUED_S), threading.Event()
        self._log = log.bind(camera=assignment.camera.id)
        self._analyser = threading.Thread(target=self._analyse, name="analyse", daemon=True)
        self._reader = threading.Thread(target=self._read, name="read", daemon=True)
        self._reader.start()
        self._analyser.start()

    def stop(self) -> None:
        self._stop.set()

    def join(self, timeout_s: float) -> None:
        """Until its last seconds are in the spool."""
        self._analyser.join(timeout_s)

    def _check(self) -> None:
        if self._stop.is_set():
            raise UnavailableError("the camera has been stopped")

    def _read(self) -> None:
        for second in by_second(choose(self.meter.reel.tapped(self._frames()), every_frame=False)):
            if self._queue.full():
                with suppress(queue.Empty):
                    dropped = {choice.due_slot for choice in self._queue.get_nowait()}
                    self.meter.counts.frames_dropped += len(dropped)
            self._queue.put(second)

    def _frames(self) -> Iterator[SourceFrame]:
        """Of one connection after another, until it is stopped."""
        meter, assignment, pause_s = self.meter, self.session.assignment, FIRST_RETRY_S
        last_s = 0.0
        while not self._stop.is_set():
            try:
                if assignment.fault:
                    raise PenwatchError(assignment.fault)
                with dialled(assignment.camera, self._reach) as container:
                    timed = partial(self.session.tools.stopwatch.add, "decode")
                    for frame in live_frames(container, self._now, self._count_lag, timed):
                        if self._stop.is_set():
                            return
                        if meter.offline or not last_s:
                            self._log.info("a camera is live")
                        meter.counts.frames_decoded += 1
                        meter.offline, meter.counts.last_frame_s, pause_s = (
                            "",
                            self._now(),
                            FIRST_RETRY_S,
                        )
                        if frame.time_s > last_s:
                            last_s = frame.time_s
                            yield frame
            except Exception as error:
                # The text of any other error may hold the password.
                reason = (
                    str(error)
                    if isinstance(error, PenwatchError)
                    else f"reading it failed with {type(error).__name__}"
                )
                if reason != meter.offline:
                    self._log.warning("a camera is offline", reason=reason)
                meter.offline = reason
            self._stop.wait(pause_s * random.uniform(0.5, 1))
            pause_s = min(2 * pause_s, LONGEST_RETRY_S)

    def _count_lag(self, skipped_s: float) -> None:
        self.meter.counts.frames_dropped += round(skipped_s * DUE_PER_S)

    def _analyse(self) -> None:
        while not self._stop.is_set():
            try:
                with closing(self._queued()) as chosen:
                    for _ in self.session.watch(chosen):
                        pass
            except Exception as error:
                known = isinstance(error, PenwatchError)
                reason = str(error) if known else "its analysis failed; ingest's log has the cause"
                if reason != self.meter.waiting and not self._stop.is_set():
                    self._log.warning("an analysis failed", reason=str(error), exc_info=not known)
                self.meter.waiting = reason
                self._stop.wait(FIRST_RETRY_S)

    def _queued(self) -> Generator[Chosen]:
        idle_s, turns = 0.0, self.session.tools.turns
        while idle_s < (LAST_FRAME_AFTER_S if self._stop.is_set() else RUN_ENDS_AFTER_S):
            reading = self._reader.is_alive()
            try:
                second, idle_s = self._queue.get(timeout=POLL_S * reading), 0
            except queue.Empty:
                idle_s += POLL_S if reading else RUN_ENDS_AFTER_S
                continue
            # A second is analysed before the next is asked for, so the turn covers all of that.
            has_turn = turns.acquire(timeout=LONGEST_WAIT_S)
            try:
                yield from second
            finally:
                if has_turn:
                    turns.release()
