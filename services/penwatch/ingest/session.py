"""A registered camera's frames through the pipeline, whether live, pushed or uploaded."""

import math
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby
from typing import Any

import structlog
from google.protobuf.message import Message
from numpy.typing import NDArray

from penwatch.errors import (
    ForbiddenError,
    LimitError,
    ModelChangedError,
    UnauthenticatedError,
    UnavailableError,
)
from penwatch.inference.model import DETECTOR, PAPER_DETECTOR, PARALLEL_CALLS, Manifest, Model
from penwatch.ingest.exhibitor import Exhibitor
from penwatch.ingest.looks import Look, Watcher, in_batches
from penwatch.ingest.meter import Meter
from penwatch.ingest.profile import Profile
from penwatch.ingest.sampling import Chosen
from penwatch.ingest.stopwatch import Stopwatch
from penwatch.pipeline.run import Stages, run_pipeline
from penwatch.runtime.trace import Trace, trace, trace_of_second
from penwatch.setups import group_at, setup_at
from penwatch.v1.common_pb2 import Frame, Run
from penwatch.v1.leases_pb2 import Assignment
from penwatch.v1.registry_pb2 import PROFILE_PAPER
from penwatch.v1.welfare_pb2 import RecordRequest, RecordResponse

RETRY_S, BLIND_AFTER_S, PICTURE_AFTER_S = 0.5, 30, 2
# Cameras that wait for Triton take no core, and it needs several at once to fill its batches.
LOCAL_TURNS, REMOTE_TURNS = 2 * PARALLEL_CALLS, 32
PASSING = (UnavailableError, LimitError, UnauthenticatedError, ForbiddenError)
log = structlog.get_logger()


@dataclass(frozen=True)
class Tools:
    open_model: Callable[..., Model]  # by name, and perhaps version
    stages: Stages
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    # Every camera's second ends at the same moment. Analysed all at once, they would spend much of
    # their time handing Python's lock to each other.
    turns: threading.Semaphore = field(default_factory=partial(threading.Semaphore, REMOTE_TURNS))


class Patience:
    """Calls again until it works. `check` raises when it is time to give up."""

    def __init__(self, meter: Meter, check: Callable[[], None]) -> None:
        self._meter, self._check = meter, check

    def __call__(self, call: Callable[..., Any], *arguments: Any) -> Any:
        while True:
            try:
                result = call(*arguments)
            except ModelChangedError:
                raise
            except PASSING as error:
                if not self._meter.waiting:
                    log.warning("a camera is waiting", reason=str(error))
                self._meter.waiting = str(error)
                self._check()
                time.sleep(RETRY_S)
            else:
                if self._meter.waiting:
                    log.info("a camera is no longer waiting")
                self._meter.waiting = ""
                return result


class _PatientModel:
    def __init__(self, model: Model, patiently: Callable[..., Any]) -> None:
        self.manifest, self._model, self._patiently = model.manifest, model, patiently

    def infer(self, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        return self._patiently(self._model.infer, batch)


@dataclass
class Session:
    """`assignment` may be replaced at any time. `send` takes what is for the welfare service."""

    assignment: Assignment
    tools: Tools
    meter: Meter
    patiently: Patience
    send: Callable[[Message], object]
    now: Callable[[], float]
    seconds_per_call: int = 1
    ahead: bool = False

    def __post_init__(self) -> None:
        self._usable_s, self._restarts, self._blind = math.inf, 0, False
        self._followed: dict[str, Manifest] = {}

    def watch(self, chosen: Iterable[Chosen]) -> Iterator[float]:
        """Gives the time up to which results have been sent."""
        for (scoring, *_), group in groupby(chosen, self._run_key):
            if not scoring:
                yield from self._only_pictures(group)
                continue
            with suppress(ModelChangedError):
                yield from self._run(group)
                continue
            self._restarts += 1

    def _run_key(self, choice: Chosen) -> tuple[Any, ...]:
        """Identities start afresh whenever this changes."""
        camera, time_s = self.assignment.camera, choice.source.time_s
        group = group_at(self.assignment.pen, time_s)
        # Ending the run at nightfall sends the last seconds, which would else wait until dawn.
        if not self._blind and time_s - self._usable_s > BLIND_AFTER_S:
            self._blind, self._restarts = True, self._restarts + 1
        # A new version of a model takes over between two seconds, so that neither is cut short.
        if choice.start_s % 1 == 0 and any(
            self.tools.open_model(name).manifest != used for name, used in self._followed.items()
        ):
            self._followed, self._restarts = {}, self._restarts + 1
        detector = camera.profile, camera.detector, camera.model_version
        return (
            not (camera.pictures_only or group.empty),
            group.since_s,
            choice.source.size,
            detector,
            self._restarts,
        )

    def _only_pictures(self, chosen: Iterable[Chosen]) -> Iterator[float]:
        for choice in chosen:
            self.meter.latest, self.meter.counts.last_usable_s = (choice.source, None), self.now()
            if choice.end_s % 1 == 0:
                yield choice.end_s

    def _run(self, chosen: Iterator[Chosen]) -> Iterator[float]:
        camera, first, stages = self.assignment.camera, next(chosen), self.tools.stages
        name = camera.detector or (PAPER_DETECTOR if camera.profile == PROFILE_PAPER else DETECTOR)
        self._followed = {}

        def open_model(wanted: str) -> Model:
            version = camera.model_version if wanted == name else 0
            model = self.patiently(self._open, wanted, version)
            if not version:
                self._followed = self._followed | {wanted: model.manifest}
            return _PatientModel(model, self._stage("detect"))

        run_id = uuid.uuid4().hex
        at_second = partial(trace_of_second, run_id, camera.id)
        trace.set(at_second(first.source.time_s))
        profile, (width, height) = Profile(open_model, name), first.source.size
        run = Run(
            id=run_id,
            camera_id=camera.id,
            pen_id=self.assignment.pen.id,
            width=width,
            height=height,
            models=[detector.manifest.provenance for detector in profile.detectors],
        )
        exhibitor = Exhibitor(run, self.meter.reel, self.send)
        looks = Watcher(profile, first.source, ahead=self.ahead, keep_sources=True).looks(
            self._counted(chain([first], chosen), at_second)
        )
        patient = replace(
            stages,
            track=partial(self._stage("track"), stages.track),
            classify=partial(self._stage("classify"), stages.classify),
            record=self._record,
        )
        batches = self._batches(looks, exhibitor)
        for step in run_pipeline(
            run, lambda s: setup_at(self.assignment.pen, s), batches, patient, exhibitor.snapshot
        ):
            self.meter.count_tracked(step.frames)
            exhibitor.follow(step.episodes, step.frames[-1].end_s if step.frames else math.inf)
            if step.frames and exhibitor.newest:
                self.meter.latest = exhibitor.newest, step.frames[-1]
                exhibitor.still(*self.meter.latest)
                yield math.floor(step.frames[-1].end_s)

    def _stage(self, name: str) -> Callable[..., Any]:
        """Makes a call patiently, and times each attempt."""
        return partial(self.patiently, self.tools.stopwatch.timed, name)

    def _open(self, name: str, version: int) -> Model:
        with self.tools.stopwatch.counting_failures("detect"):
            return self.tools.open_model(name, version)

    def _counted(
        self, chosen: Iterable[Chosen], at_second: Callable[[float], Trace]
    ) -> Iterator[Chosen]:
        slot = None
        for choice in chosen:
            meter, source = self.meter, choice.source
            if (
                not meter.latest
                or source.time_s - meter.latest[0].time_s > PICTURE_AFTER_S + self.seconds_per_call
            ):
                meter.latest = source, None
            trace.set(at_second(source.time_s))
            yield choice
            meter.counts.frames_analysed += choice.due_slot != slot
            slot = choice.due_slot

    def _batches(self, looks: Iterable[Look], exhibitor: Exhibitor) -> Iterator[list[Frame]]:
        for batch in in_batches(looks, self.seconds_per_call):
            exhibitor.newest, self.meter.counts.last_usable_s = batch[-1].source, self.now()
            self._usable_s, self._blind = batch[-1].frame.time_s, False
            yield [look.frame.to_message() for look in batch]

    def _record(self, request: RecordRequest) -> RecordResponse:
        if request.frames or request.episodes or request.disturbances:
            self.send(request)
        return RecordResponse()
