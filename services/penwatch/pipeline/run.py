"""The one pipeline: a camera's detections through Track, Classify and Record."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from penwatch.v1.common_pb2 import Episode, Frame, Model, Pen, Run
from penwatch.v1.sequence_pb2 import ClassifyRequest, ClassifyResponse
from penwatch.v1.tracking_pb2 import TrackRequest, TrackResponse
from penwatch.v1.welfare_pb2 import (
    GetReportRequest,
    GetReportResponse,
    RecordRequest,
    RecordResponse,
)


@dataclass(frozen=True)
class Stages:
    """Each is a service object's method in one process, and a gRPC call across several."""

    track: Callable[[TrackRequest], TrackResponse]
    classify: Callable[[ClassifyRequest], ClassifyResponse]
    record: Callable[[RecordRequest], RecordResponse]
    get_report: Callable[[GetReportRequest], GetReportResponse]


@dataclass(frozen=True)
class Step:
    frames: Sequence[Frame]
    episodes: Sequence[Episode]
    model: Model


def run_pipeline(
    run: Run,
    pen_at: Callable[[float], Pen],
    batches: Iterable[Sequence[Frame]],
    stages: Stages,
    snapshot: Callable[[float], bytes],
) -> Iterator[Step]:
    """Batches hold whole seconds and are never empty. Where they are cut changes no result."""
    tracked, classified = TrackResponse(), ClassifyResponse()
    for frames in chain(batches, [()]):
        pen = pen_at(frames[0].time_s) if frames else None
        tracked = stages.track(TrackRequest(run=run, pen=pen, frames=frames, state=tracked.state))
        classified = stages.classify(
            ClassifyRequest(frames=tracked.frames, state=classified.state, last=not frames)
        )
        if classified.model.name and classified.model not in run.models:
            run.models.append(classified.model)
        for episode in classified.episodes:
            episode.snapshot = snapshot(episode.peak_s)
        stages.record(
            RecordRequest(
                run=run,
                frames=tracked.frames,
                episodes=classified.episodes,
                disturbances=classified.disturbances,
            )
        )
        yield Step(tracked.frames, classified.episodes, classified.model)
