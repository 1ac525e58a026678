"""The video again with its boxes. It is a second pass, as verdicts are known only at the end."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import hull
from penwatch.report import drawing
from penwatch.v1 import ingest_pb2
from penwatch.video.frame import SourceFrame
from penwatch.video.recording import Recording, Segment
from penwatch.video.writer import write_video

LONGEST_SIDE_PX = 1280
GLIDE_S = 1.5


@dataclass(frozen=True)
class _Moment:
    time_s: float
    animals: dict[int, tuple[str, NDArray[np.float64]]]


def write_annotated(
    segments: Sequence[Segment],
    analysis: ingest_pb2.Analysis,
    tracks: Path,
    path: Path,
    advance: Callable[[float], None],
) -> None:
    recording = Recording(segments)
    frames = recording.frames()
    first = next(frames)
    scale = min(1, LONGEST_SIDE_PX / max(first.display_size))
    width, height = (max(2, round(side * scale / 2) * 2) for side in first.display_size)
    verdicts = {animal.track_id: animal.verdict for animal in analysis.report.animals}

    def pictures() -> Iterator[tuple[float, NDArray[np.uint8]]]:
        for frame, animals in _with_boxes(chain([first], frames), _moments(tracks)):
            pixels = frame.rgb((width, height))
            for episode in analysis.report.episodes:
                pair = [
                    animals[track][1]
                    for track in (episode.track_a, episode.track_b)
                    if track in animals
                ]
                if episode.start_s <= frame.time_s < episode.end_s and pair:
                    around = (
                        hull(pair[0], pair[-1]) + np.array([-1, -3, 1, 1]) * first.size[0] / 100
                    )
                    drawing.draw_box(
                        pixels, around.tolist(), first.size, drawing.FIGHT_COLOUR, "fight"
                    )
            for track, (activity, box) in animals.items():
                drawing.draw_animal(
                    pixels, box.tolist(), first.size, track, verdicts.get(track, 0), activity
                )
            advance(recording.end_s - recording.gaps_s)
            yield frame.time_s, pixels

    write_video(path, pictures(), 1 / first.duration_s)


def _moments(tracks: Path) -> Iterator[_Moment]:
    with tracks.open(newline="") as file:
        for time_s, rows in groupby(csv.DictReader(file), lambda row: float(row["time_s"])):
            animals = {
                int(row["track_id"]): (
                    row["activity"],
                    np.array([row[c] for c in ("x_min", "y_min", "x_max", "y_max")], float),
                )
                for row in rows
            }
            yield _Moment(time_s, animals)
    yield _Moment(np.inf, {})


def _with_boxes(
    frames: Iterator[SourceFrame], moments: Iterator[_Moment]
) -> Iterator[tuple[SourceFrame, dict[int, tuple[str, NDArray[np.float64]]]]]:
    """Between two analysed frames, boxes glide from the one to the other."""
    before, after = _Moment(-np.inf, {}), next(moments)
    for frame in frames:
        while after.time_s <= frame.time_s + 1e-3:
            before, after = after, next(moments)
        animals = {}
        if (since_s := frame.time_s - before.time_s) < GLIDE_S:
            share = since_s / (after.time_s - before.time_s)
            for track, (activity, box) in before.animals.items():
                animals[track] = (
                    activity,
                    box + share * (after.animals.get(track, (activity, box))[1] - box),
                )
        yield frame, animals
