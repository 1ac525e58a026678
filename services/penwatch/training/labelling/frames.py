"""Picking the frames of some videos that are most worth labelling: varied, and doubtful."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats
from penwatch.errors import PenwatchError
from penwatch.ingest import view
from penwatch.ingest.detector import TRACKING_MIN_SCORE, Detections, Detector
from penwatch.video.file import VideoFile
from penwatch.video.pictures import encode_jpeg
from penwatch.video.plan import printable, videos_in
from penwatch.video.recording import Recording, Segment

CONSIDERED_PER_PICK, MOST_CONSIDERED = 8, 4000
SHORTEST_STEP_S = 0.2
LONGEST_SIDE_PX = 1920
LOOK_SIZE = (32, 24)
# Below this mean squared difference in grey levels, two frames are the same picture.
SAME_PICTURE = 0.5


@dataclass(frozen=True)
class Considered:
    name: str
    jpeg: bytes
    look: NDArray[np.float32]
    doubt: float


def find_videos(paths: Sequence[Path]) -> dict[Path, float]:
    """Each video's length in seconds. They need not be of one camera."""
    lengths = {}
    for given in paths:
        found = videos_in(given) if given.is_dir() else [given]
        if not found:
            raise PenwatchError(f"{given} holds no video file")
        for path in found:
            with VideoFile(path, printable(path.name)) as file:
                lengths[path.resolve()] = file.duration_s
    return lengths


def consider(
    videos: dict[Path, float], count: int, detector: Detector, advance: Callable[[float], None]
) -> tuple[list[Considered], list[str]]:
    """Evenly spaced frames, several for each one wanted, and notes on the videos."""
    wanted = min(CONSIDERED_PER_PICK * count, MOST_CONSIDERED)
    step_s = max(SHORTEST_STEP_S, sum(videos.values()) / wanted)
    considered: list[Considered] = []
    notes: list[str] = []
    done_s = 0.0
    for path, stem in zip(videos, _distinct_stems(list(videos)), strict=True):
        recording, due_s = Recording([Segment(path, printable(path.name))]), 0.0
        for frame in recording.frames():
            if frame.time_s + 1e-4 < due_s:
                continue
            due_s = frame.time_s + step_s
            scale = min(1, LONGEST_SIDE_PX / max(frame.display_size))
            width, height = (max(1, round(side * scale)) for side in frame.display_size)
            pixels = frame.rgb((width, height))
            if not view.is_blank(view.thumbnail(pixels)):
                look = cv2.resize(pixels, LOOK_SIZE, interpolation=cv2.INTER_AREA).astype(
                    np.float32
                )
                found = detector.detect_picture(pixels, TRACKING_MIN_SCORE)
                name = f"{stem}_frame_{frame.index:06d}"
                considered.append(
                    Considered(name, encode_jpeg(pixels, 95), look.ravel(), doubt(found))
                )
            # A file that states no length, or too short a one, would otherwise fill the memory.
            if len(considered) > 2 * wanted:
                considered, step_s = considered[::2], 2 * step_s
            advance(done_s + frame.time_s)
        notes, done_s = notes + recording.notes, done_s + videos[path]
    if not considered:
        raise PenwatchError("the picture was black or blocked throughout")
    return considered, notes


def doubt(found: Detections) -> float:
    """High for boxes that score near the threshold, torn activities, and anything like a fight."""
    wavering = np.exp(-(((found.scores - 0.35) / 0.2) ** 2))
    torn = found.activities.sum(1) - found.activities.max(1)
    return float((wavering + torn).sum() / np.sqrt(len(torn) + 1) + len(found.fight_boxes))


def pick(looks: Floats, doubts: Floats, count: int) -> list[int]:
    """Again and again, the frame furthest from all picked so far; doubt counts up to threefold."""
    worth = 1 + 2 * doubts / doubts.max(initial=1e-9)
    picked, distances = [int(worth.argmax())], np.full(len(looks), np.inf)
    while len(picked) < count:
        distances = np.minimum(distances, ((looks - looks[picked[-1]]) ** 2).mean(1))
        if distances.max() < SAME_PICTURE:
            break
        picked.append(int((np.sqrt(distances) * (distances >= SAME_PICTURE) * worth).argmax()))
    return sorted(picked)


def _distinct_stems(paths: Sequence[Path]) -> Iterator[str]:
    taken: set[str] = set()
    for path in paths:
        stem = base = re.sub(r"[^\w-]+", "-", printable(path.stem))[:100].strip("-") or "video"
        number = 1
        while stem.casefold() in taken:
            number += 1
            stem = f"{base}-{number}"
        taken.add(stem.casefold())
        yield stem
