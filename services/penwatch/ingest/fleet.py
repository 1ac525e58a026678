"""The cameras of one ingest replica. Its heartbeat reports on them, and learns which they are."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from google.protobuf.message import Message

from penwatch.addresses import Reach
from penwatch.errors import NotFoundError, PenwatchError
from penwatch.helper import Helper
from penwatch.inference.model import PARALLEL_CALLS
from penwatch.ingest.crew import Crew, Orders
from penwatch.ingest.hired import HiredCrew
from penwatch.ingest.memo import Memo
from penwatch.ingest.session import Session, Tools
from penwatch.ingest.timekeeping import Era, corrected, era_at_start
from penwatch.measures import CAPTURE_TO_RECORD
from penwatch.pipeline.courier import Courier
from penwatch.pipeline.spool import State, shifted
from penwatch.v1.leases_pb2 import Assignment, HeartbeatRequest, HeartbeatResponse, Replica
from penwatch.v1.live_pb2 import PutPictureRequest
from penwatch.v1.welfare_pb2 import RecordRequest

BEAT_S, MEMO_EVERY_S, LAST_SECONDS_S = 2, 60, 5
# A helper takes about as much memory as five cameras, so none is hired for fewer than this.
CAMERAS_PER_CREW = 8


class Fleet:
    """It keeps its cameras until it is told that they are another's, however long that takes.

    With `hire`, which starts a helper with an Outpost, many cameras are spread over the cores.
    """

    def __init__(
        self,
        replica: Replica,
        call: Callable[[Any], Any],
        tools: Tools,
        reach: Reach,
        courier: Courier,
        memo: Memo,
        hire: Callable[[], Helper] | None,
    ) -> None:
        self._replica, self._call, self._courier, self._memo = replica, call, courier, memo
        self.tools, self.cut_off, self.era = tools, False, era_at_start(memo.skew_s, memo.time_s)
        self._assignments = {each.camera.id: each for each in memo.assignments()}
        self._hire, own = hire, Crew(tools, reach, self.send)
        self._crews: list[Crew | HiredCrew] = [own]
        self._crew_of, self._pushed = dict[str, Crew | HiredCrew](), own.pushed
        self._watched, self._wanted_clips = set[str](), dict[str, str]()
        self._beating, self._stamping, self._closed = threading.Lock(), threading.Lock(), False

    @property
    def is_idle(self) -> bool:
        return not (self._crew_of or self._pushed)

    def beat(self) -> None:
        with self._beating:
            if self._closed:
                return
            try:
                request, sent_s = self._report(), time.monotonic()
                reply = self._call(request)
            except PenwatchError:
                self.cut_off = True
                self._run_assigned()
                raise
            self.cut_off = False
            self._keep_time(reply.time_s, time.monotonic() - sent_s)
            self._take(reply)

    def close(self) -> None:
        with self._beating:
            self._closed = True
            for crew in self._crews:
                crew.stop()
            if not self.cut_off:
                with suppress(PenwatchError):
                    self._call(HeartbeatRequest(replica=self._report().replica, leaving=True))
            until_s = time.monotonic() + LAST_SECONDS_S
            for crew in self._crews:
                crew.join(until_s)

    def pushed_assignment(self, camera_id: str) -> Assignment:
        if not self.cut_off:
            with suppress(PenwatchError):
                self.beat()
        assignment = self._assignments.get(camera_id)
        if not assignment or assignment.camera.url:
            raise NotFoundError(
                f"this replica takes no frames for {camera_id[:200]!r}: it must be a camera of"
                " its site that has no url and is not paused"
            )
        return assignment

    @contextmanager
    def pushing(self, session: Session) -> Iterator[Callable[[], bool]]:
        """Gives a function that says whether the camera may still be pushed here."""
        camera_id = session.assignment.camera.id
        self._pushed[camera_id] = session
        try:
            yield lambda: camera_id in self._assignments and not session.assignment.camera.url
        finally:
            session.meter.offline = "its frames have stopped"

    def send(self, era: Era | None, message: Message) -> None:
        """`era` is that of our clock, if that is what stamped it."""
        with self._stamping:
            if era:
                self._courier.take(shifted(message, era.shift_s), era.state)
            else:
                self._courier.take(message, State.READY)

    def deliver(self, request: Any) -> Any:
        """For the courier. Pushed frames may have been taken long ago, and count for no latency."""
        if not isinstance(request, RecordRequest):
            return self._call(request)
        stopwatch = self.tools.stopwatch
        response, now_s = stopwatch.timed("record", self._call, request), self.era.now()
        for frame in request.frames if request.run.camera_id in self._crew_of else ():
            stopwatch.add(CAPTURE_TO_RECORD, max(now_s - frame.time_s, 0))
        return response

    def send_pictures(self) -> None:
        for crew in () if self.cut_off else self._crews:
            for picture in crew.pictures():
                with suppress(PenwatchError):
                    self._call(PutPictureRequest(picture=picture))

    def _report(self) -> HeartbeatRequest:
        replica = self._courier.account()
        replica.MergeFrom(self._replica)
        replica.clock_skew_s = time.time() - self.era.now()
        replica.measures.MergeFrom(self.tools.stopwatch.measures())
        revisions = {name: each.revision for name, each in self._assignments.items()}
        request = HeartbeatRequest(replica=replica, revisions=revisions)
        for crew in self._crews:
            request.MergeFrom(crew.report())
        return request

    def _keep_time(self, their_s: float, round_trip_s: float) -> None:
        with self._stamping:
            old = self.era
            self.era = corrected(old, their_s + round_trip_s / 2 - old.now(), round_trip_s)
            if old.state is not State.READY:
                self._courier.settle(old.shift_s)
                old.state = State.READY

    def _take(self, reply: HeartbeatResponse) -> None:
        known = self._assignments | {each.camera.id: each for each in reply.assignments}
        changed = reply.assignments or set(reply.camera_ids) != self._assignments.keys()
        self._assignments = {name: known[name] for name in reply.camera_ids}
        now_s = self.era.now()
        if changed or abs(now_s - self._memo.time_s) > MEMO_EVERY_S:
            self._memo.keep(self._assignments.values(), time.time() - now_s, now_s)
        self._watched, self._wanted_clips = set(reply.watched_ids), dict(reply.wanted_clips)
        self._run_assigned()

    def _run_assigned(self) -> None:
        for name, session in list(self._pushed.items()):
            session.assignment = self._assignments.get(name, session.assignment)
            if (
                name not in self._assignments
                or session.assignment.camera.url
                or self._is_over(session)
            ):
                del self._pushed[name]
        dialled = {name: each for name, each in self._assignments.items() if each.camera.url}
        self._crew_of = {name: crew for name, crew in self._crew_of.items() if name in dialled}
        for name in sorted(dialled.keys() - self._crew_of.keys()):
            self._crew_of[name] = self._least_busy()
        for crew in self._crews:
            theirs = {name: each for name, each in dialled.items() if self._crew_of[name] is crew}
            crew.obey(Orders(self.era, theirs, self._watched, self._wanted_clips))

    def _least_busy(self) -> Crew | HiredCrew:
        counts = Counter(self._crew_of.values())
        crew = min(self._crews, key=counts.__getitem__)
        if self._hire and counts[crew] >= CAMERAS_PER_CREW and len(self._crews) < PARALLEL_CALLS:
            self._crews.append(crew := HiredCrew(self._hire, self.send, self.tools.stopwatch))
        return crew

    def _is_over(self, session: Session) -> bool:
        """Its last state has been reported, and the pusher may have gone to another replica."""
        meter = session.meter
        return bool(meter.offline) and self.era.now() - meter.counts.last_frame_s > 3 * BEAT_S
