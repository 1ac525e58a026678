"""The cameras of one ingest replica. Its heartbeat reports on them, and learns which they are."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from google.protobuf.message import Message

from penwatch.addresses import Reach
from penwatch.errors import NotFoundError, PenwatchError
from penwatch.ingest.camera import DialledCamera, dial_of
from penwatch.ingest.exhibitor import with_clip
from penwatch.ingest.memo import Memo
from penwatch.ingest.meter import Meter, picture_of
from penwatch.ingest.session import Session, Tools
from penwatch.ingest.timekeeping import Era, corrected, era_at_start
from penwatch.measures import CAPTURE_TO_RECORD
from penwatch.names import pen_of
from penwatch.pipeline.courier import Courier
from penwatch.pipeline.spool import State, shifted
from penwatch.v1.common_pb2 import Run
from penwatch.v1.evidence_pb2 import PutEvidenceRequest
from penwatch.v1.leases_pb2 import Assignment, HeartbeatRequest, HeartbeatResponse, Replica
from penwatch.v1.live_pb2 import PutPictureRequest
from penwatch.v1.welfare_pb2 import RecordRequest

BEAT_S, MEMO_EVERY_S, PICTURE_EVERY_S, ASKED_CLIP_S, LAST_SECONDS_S = 2, 60, 60, 10, 5


class Fleet:
    """It keeps its cameras until it is told that they are another's, however long that takes."""

    def __init__(
        self,
        replica: Replica,
        call: Callable[[Any], Any],
        tools: Tools,
        reach: Reach,
        courier: Courier,
        memo: Memo,
    ) -> None:
        self._replica, self._call, self._reach, self._courier, self._memo = (
            replica,
            call,
            reach,
            courier,
            memo,
        )
        self.tools, self.cut_off, self.era = tools, False, era_at_start(memo.skew_s, memo.time_s)
        self._assignments = {each.camera.id: each for each in memo.assignments()}
        self._dialled, self._pushed = dict[str, DialledCamera](), dict[str, Session]()
        self._watched, self._clips_cut = set[str](), set[str]()
        self._pictured: dict[str, tuple[float, float]] = {}
        self._beating, self._stamping, self._closed = threading.Lock(), threading.Lock(), False

    @property
    def is_idle(self) -> bool:
        return not (self._dialled or self._pushed)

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
            for camera in self._dialled.values():
                camera.stop()
            if not self.cut_off:
                with suppress(PenwatchError):
                    self._call(HeartbeatRequest(replica=self._report().replica, leaving=True))
            until_s = time.monotonic() + LAST_SECONDS_S
            for camera in self._dialled.values():
                camera.join(max(until_s - time.monotonic(), 0))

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
        for frame in request.frames if request.run.camera_id in self._dialled else ():
            stopwatch.add(CAPTURE_TO_RECORD, max(now_s - frame.time_s, 0))
        return response

    def send_pictures(self) -> None:
        """Each second for a camera that somebody is looking at, and else each minute."""
        for camera_id, meter in self._meters().items():
            if self.cut_off or not (latest := meter.latest):
                continue
            shown_s, sent_s = self._pictured.get(camera_id, (0, -PICTURE_EVERY_S))
            pause_s = 0 if camera_id in self._watched else PICTURE_EVERY_S
            since_s = max(latest[0].time_s - shown_s, time.monotonic() - sent_s)
            if latest[0].time_s != shown_s and since_s >= pause_s:
                self._pictured[camera_id] = latest[0].time_s, time.monotonic()
                with suppress(PenwatchError):
                    self._call(PutPictureRequest(picture=picture_of(camera_id, *latest)))

    def _meters(self) -> dict[str, Meter]:
        return {name: each.meter for name, each in (self._pushed | self._dialled).items()}

    def _report(self) -> HeartbeatRequest:
        now_s, replica = self.era.now(), self._courier.account()
        replica.MergeFrom(self._replica)
        replica.clock_skew_s = time.time() - now_s
        replica.measures.MergeFrom(self.tools.stopwatch.measures())
        for name, meter in self._meters().items():
            replica.measures.sightings[name].CopyFrom(meter.sightings)
        return HeartbeatRequest(
            replica=replica,
            revisions={name: each.revision for name, each in self._assignments.items()},
            statuses={name: meter.status(now_s) for name, meter in self._meters().items()},
        )

    def _keep_time(self, their_s: float, round_trip_s: float) -> None:
        with self._stamping:
            old = self.era
            self.era = corrected(old, their_s + round_trip_s / 2 - old.now(), round_trip_s)
            if old.state is not State.READY:
                self._courier.settle(old.shift_s)
                old.state = State.READY
        if self.era is not old:
            for camera in self._dialled.values():
                camera.stop()
            self._dialled = {}

    def _take(self, reply: HeartbeatResponse) -> None:
        known = self._assignments | {each.camera.id: each for each in reply.assignments}
        changed = reply.assignments or set(reply.camera_ids) != self._assignments.keys()
        self._assignments = {name: known[name] for name in reply.camera_ids}
        now_s = self.era.now()
        if changed or abs(now_s - self._memo.time_s) > MEMO_EVERY_S:
            self._memo.keep(self._assignments.values(), time.time() - now_s, now_s)
        self._run_assigned()
        self._watched, meters = set(reply.watched_ids), self._meters()
        for evidence_id, camera_id in reply.wanted_clips.items():
            if evidence_id not in self._clips_cut and (meter := meters.get(camera_id)):
                run, end_s = (
                    Run(id="asked", camera_id=camera_id, pen_id=pen_of(camera_id)),
                    meter.reel.newest_s or now_s,
                )
                request = PutEvidenceRequest(run=run, evidence_id=evidence_id)
                self.send(None, with_clip(request, meter.reel, end_s - ASKED_CLIP_S, end_s + 1))
        self._clips_cut = set(reply.wanted_clips)

    def _run_assigned(self) -> None:
        """A change touches only the camera that it is about."""
        running, era = {}, self.era
        for name, assignment in self._assignments.items():
            old = self._dialled.get(name)
            if old and dial_of(old.session.assignment) == dial_of(assignment):
                old.session.assignment, running[name] = assignment, old
            elif assignment.camera.url:
                running[name] = DialledCamera(
                    assignment, self.tools, self._reach, partial(self.send, era), era.now
                )
        for name, camera in self._dialled.items():
            if running.get(name) is not camera:
                camera.stop()
        self._dialled = running
        for name, session in list(self._pushed.items()):
            session.assignment = self._assignments.get(name, session.assignment)
            if (
                name not in self._assignments
                or session.assignment.camera.url
                or self._is_over(session)
            ):
                del self._pushed[name]
        for name in self._pictured.keys() - self._assignments.keys():
            del self._pictured[name]

    def _is_over(self, session: Session) -> bool:
        """Its last state has been reported, and the pusher may have gone to another replica."""
        meter = session.meter
        return bool(meter.offline) and self.era.now() - meter.counts.last_frame_s > 3 * BEAT_S
