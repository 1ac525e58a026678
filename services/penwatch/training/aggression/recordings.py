"""Tracks with labels: recordings that have an events.csv, and clips in folders called 0 and 1."""

import difflib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penwatch.errors import PenwatchError
from penwatch.frames import Frame
from penwatch.inference.source import ModelSource
from penwatch.track_files import find_tracks, read_tracks
from penwatch.tracking.settings import Settings
from penwatch.trials.filming import detections_in
from penwatch.trials.truth import track_all
from penwatch.user_table import Row, plain, read_table
from penwatch.video.plan import plan_recording

FIGHT_LABELS = ("aggression", "aggressive", "fight", "fighting", "1")
# A file that labels quiet time says nothing of the time that it leaves out.
QUIET_LABELS = ("nonsocial", "non_social", "calm", "none", "0")
HELD_OUT_CLIPS = 0.2
LONGEST_S = 400 * 86_400


@dataclass(frozen=True)
class Span:
    start_s: float
    end_s: float
    pair: frozenset[int] = frozenset()  # empty when the animals are not named


@dataclass(frozen=True)
class Labelled:
    frames: Sequence[Frame]
    fights: Sequence[Span]
    known: Sequence[Span] | None = None  # None when all of the time is

    @property
    def seconds(self) -> NDArray[np.int64]:
        """The labelled ones, from the first frame to the last."""
        if not self.frames:
            return np.zeros(1, np.int64)
        every = np.arange(math.floor(self.frames[0].time_s), math.floor(self.frames[-1].time_s) + 1)
        return every if self.known is None else every[shares(self.known, every) >= 0.5]


def shares(spans: Sequence[Span], seconds: NDArray[np.int64]) -> NDArray[np.float64]:
    """How much of each second the spans cover."""
    covered, reached_s = np.zeros(len(seconds)), -math.inf
    for span in sorted(spans, key=lambda span: span.start_s):
        start_s, reached_s = max(span.start_s, reached_s), max(span.end_s, reached_s)
        covered += np.maximum(np.minimum(reached_s, seconds + 1) - np.maximum(start_s, seconds), 0)
    return covered.round(6)


def read_labelled(data: Path, models: ModelSource) -> tuple[list[Labelled], list[Labelled]]:
    """The training part and the val part."""
    if not data.is_dir():
        raise PenwatchError(f"{data} is not a folder")
    parts = {plain(path.name): path for path in _entries(data)}
    if {"train", "val"} <= parts.keys():
        return _read_part(parts["train"], models), _read_part(parts["val"], models)
    if not {"0", "1"} <= parts.keys():
        raise PenwatchError(f"{data} needs folders called train and val, or 0 and 1")
    # Clips cut from one video sort together, so the last ones are held out and not random ones.
    train, val = [], []
    for label in "01":
        clips = _read_clips(parts[label], models)
        cut = math.floor(len(clips) * (1 - HELD_OUT_CLIPS))
        train += clips[:cut]
        val += clips[cut:]
    return train, val


def read_events(path: Path) -> tuple[list[Span], list[Span] | None]:
    """The fights, and the time that is labelled at all."""
    fights, spans, labels = [], [], set()
    for row in read_table(path, ("start_s", "end_s", "label")):
        label = plain(row.text("label"))
        pair = [row.number(column) for column in ("track_a", "track_b") if row.text(column)]
        span = Span(_seconds(row, "start_s"), _seconds(row, "end_s"), frozenset(map(int, pair)))
        if not 0 <= span.start_s <= span.end_s <= LONGEST_S:
            raise row.fault("start_s must be 0 or more, and end_s no earlier")
        if not label:
            raise row.fault("the label is empty")
        if label in FIGHT_LABELS:
            fights.append(span)
        elif not label.startswith("no") and difflib.get_close_matches(
            label, FIGHT_LABELS, cutoff=0.85
        ):
            raise row.fault(
                f"write aggression for a fight, or something less like it than {label!r}"
            )
        spans.append(span)
        labels.add(label)
    return fights, spans if labels.intersection(QUIET_LABELS) else None


def _seconds(row: Row, column: str) -> float:
    """A number, or h:mm:ss as a video player shows it."""
    text = row.text(column).replace(",", ".")
    if re.fullmatch(r"\d+(:[0-5]\d){1,2}(\.\d+)?", text):
        return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
    return row.number(column)


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))


def _read_part(folder: Path, models: ModelSource) -> list[Labelled]:
    found = []
    for path in filter(Path.is_dir, _entries(folder)):
        if path.name in ("0", "1") and not (path / "events.csv").exists() and not find_tracks(path):
            found += _read_clips(path, models)
        else:
            found.append(Labelled(read_tracks(path), *read_events(path / "events.csv")))
    if not found:
        raise PenwatchError(f"{folder} holds no folders of recordings, and none called 0 or 1")
    return found


def _read_clips(folder: Path, models: ModelSource) -> list[Labelled]:
    """A clip is a folder of tracks, or a video, which is tracked here."""
    clips = []
    for path in _entries(folder):
        if path.is_dir():
            frames = read_tracks(path)
        elif path.suffix.lower() in (".txt", ".csv", ".md", ".ini", ".db"):
            continue
        else:
            frames = track_all(
                detections_in(plan_recording([path]).segments, models, every_frame=True),
                Settings.load(),
            )
        end_s = max(frames[-1].end_s if frames else 0, 1)
        clips.append(Labelled(frames, [Span(0, end_s)] * (folder.name == "1"), [Span(0, end_s)]))
    return clips
