"""The cameras that one process watches."""

import time
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import partial

from google.protobuf.message import Message

from penwatch.addresses import Reach
from penwatch.ingest.camera import DialledCamera, dial_of
from penwatch.ingest.exhibitor import with_clip
from penwatch.ingest.meter import Meter, picture_of
from penwatch.ingest.session import Session, Tools
from penwatch.ingest.timekeeping import Era
from penwatch.names import pen_of
from penwatch.v1.common_pb2 import Picture, Run
from penwatch.v1.evidence_pb2 import PutEvidenceRequest
from penwatch.v1.leases_pb2 import Assignment, HeartbeatRequest

PICTURE_EVERY_S, ASKED_CLIP_S = 60, 10
# The era is that of our clock, if that is what stamped the message.
Send = Callable[[Era | None, Message], object]


@dataclass(frozen=True)
class Orders:
    era: Era
    dialled: Mapping[str, Assignment] = field(default_factory=dict)
    watched: Set[str] = frozenset()
    wanted_clips: Mapping[str, str] = field(default_factory=dict)  # cameras, by evidence id


class Crew:
    """`pushed` holds the sessions of cameras that send their own frames, to be reported on too."""

    def __init__(self, tools: Tools, reach: Reach, send: Send) -> None:
        self._tools, self._reach, self._send = tools, reach, send
        self._dialled, self.pushed = dict[str, DialledCamera](), dict[str, Session]()
        self._era: Era | None = None
        self._watched: Set[str] = set()
        self._clips_cut, self._pictured = set[str](), dict[str, tuple[float, float]]()

    def obey(self, orders: Orders) -> None:
        """A change touches only the camera that it is about."""
        if not self._era or self._era.number != orders.era.number:
            self.stop()
            self._dialled, self._era = {}, orders.era
        self._era.offset_s, self._watched = orders.era.offset_s, orders.watched
        running, era = {}, self._era
        for name, assignment in orders.dialled.items():
            old = self._dialled.get(name)
            if old and dial_of(old.session.assignment) == dial_of(assignment):
                old.session.assignment, running[name] = assignment, old
            else:
                running[name] = DialledCamera(
                    assignment, self._tools, self._reach, partial(self._send, era), era.now
                )
        for name, camera in self._dialled.items():
            if running.get(name) is not camera:
                camera.stop()
        self._dialled = running
        for name in self._pictured.keys() - self._meters().keys():
            del self._pictured[name]
        self._cut_clips(orders.wanted_clips, era.now())

    def report(self) -> HeartbeatRequest:
        """Its cameras' part of a heartbeat."""
        report, now_s = HeartbeatRequest(), self._era.now() if self._era else 0
        for name, meter in self._meters().items():
            report.statuses[name].CopyFrom(meter.status(now_s))
            report.replica.measures.sightings[name].CopyFrom(meter.sightings)
        return report

    def pictures(self) -> Iterator[Picture]:
        """Each second for a camera that somebody is looking at, and else each minute."""
        for name, meter in self._meters().items():
            if not (latest := meter.latest):
                continue
            shown_s, sent_s = self._pictured.get(name, (0, -PICTURE_EVERY_S))
            pause_s = 0 if name in self._watched else PICTURE_EVERY_S
            since_s = max(latest[0].time_s - shown_s, time.monotonic() - sent_s)
            if latest[0].time_s != shown_s and since_s >= pause_s:
                self._pictured[name] = latest[0].time_s, time.monotonic()
                yield picture_of(name, *latest)

    def stop(self) -> None:
        for camera in self._dialled.values():
            camera.stop()

    def join(self, until_s: float) -> None:
        """Until their last seconds have been sent, or that monotonic time."""
        for camera in self._dialled.values():
            camera.join(max(until_s - time.monotonic(), 0))

    def _meters(self) -> dict[str, Meter]:
        return {name: each.meter for name, each in (self.pushed | self._dialled).items()}

    def _cut_clips(self, wanted: Mapping[str, str], now_s: float) -> None:
        meters = self._meters()
        for evidence_id, name in wanted.items():
            if evidence_id not in self._clips_cut and (meter := meters.get(name)):
                run = Run(id="asked", camera_id=name, pen_id=pen_of(name))
                request = PutEvidenceRequest(run=run, evidence_id=evidence_id)
                end_s = meter.reel.newest_s or now_s
                self._send(None, with_clip(request, meter.reel, end_s - ASKED_CLIP_S, end_s + 1))
        self._clips_cut = set(wanted)
