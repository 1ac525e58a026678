"""What ingest reports of a simulated pen, by way of an H.264 file."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats
from penwatch.frames import Frame
from penwatch.inference.model import DETECTOR
from penwatch.inference.source import ModelSource
from penwatch.ingest.looks import Watcher
from penwatch.ingest.profile import Profile
from penwatch.ingest.sampling import choose
from penwatch.simulator.life import Life, live
from penwatch.simulator.render import Renderer, Shot
from penwatch.simulator.scenario import Scenario
from penwatch.video.recording import Recording, Segment
from penwatch.video.writer import write_video


@dataclass(frozen=True)
class Film:
    life: Life
    detections: list[Frame]
    truth: Floats  # (frames, animals, 4), empty boxes for those out of the picture

    @classmethod
    def of(cls, life: Life, detections: list[Frame], every_truth: Floats) -> Film:
        return cls(life, detections, every_truth[[frame.index for frame in detections]])


def film(scenario: Scenario, models: ModelSource) -> Film:
    life = live(scenario)
    return watch(life, map(Renderer(life).shot, frame_times_s(scenario)), models)


def frame_times_s(scenario: Scenario) -> NDArray[np.float64]:
    return np.arange(round(scenario.seconds * scenario.fps)) / scenario.fps


def watch(life: Life, shots: Iterable[Shot], models: ModelSource) -> Film:
    """Every frame. What the default sampling changes is a trial of its own."""
    with recorded(life, shots) as (segment, truth):
        return Film.of(life, detections_in([segment], models, every_frame=True), truth)


@contextmanager
def recorded(life: Life, shots: Iterable[Shot]) -> Iterator[tuple[Segment, Floats]]:
    truth = []

    def picture(index: int, shot: Shot) -> tuple[float, NDArray[np.uint8]]:
        truth.append(shot.boxes)
        return index / life.scenario.fps, shot.pixels

    with tempfile.TemporaryDirectory(prefix="penwatch-") as folder:
        path = Path(folder) / "video.mp4"
        write_video(path, (picture(*each) for each in enumerate(shots)), life.scenario.fps)
        yield Segment(path, path.name, None), np.stack(truth)


def detections_in(
    segments: Sequence[Segment], models: ModelSource, *, every_frame: bool = False
) -> list[Frame]:
    frames = Recording(segments, hasty=not every_frame).frames()
    first = next(frames)
    watcher = Watcher(_profile(models), first, every_frame=every_frame)
    looks = watcher.looks(choose(chain([first], frames), every_frame))
    return [look.frame for look in looks]


@cache
def _profile(models: ModelSource) -> Profile:
    return Profile(partial(models.open, steady_shape=True), DETECTOR)
