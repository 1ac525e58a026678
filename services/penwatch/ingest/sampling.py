"""Choosing frames by their timestamps."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from penwatch.frames import LONGEST_HOLD_S
from penwatch.video.frame import SourceFrame

CHOICES_PER_S = 10
# A camera's counters, and the alerts on them, take this many frames a second as due.
DUE_PER_S = 5
EPSILON_S = 1e-4


@dataclass(frozen=True)
class Chosen:
    """A frame, and the stretch of time that it stands for."""

    source: SourceFrame
    start_s: float
    end_s: float

    @property
    def due_slot(self) -> int:
        return _slot(self.source.time_s, DUE_PER_S)


def choose(frames: Iterable[SourceFrame], every_frame: bool) -> Iterator[Chosen]:
    """The first frame of each tenth of a second, and any shortcut, each until the next.

    A second belongs wholly to its own frames, or to the frame before when it has none, so that
    seconds can be counted apart. Time beyond LONGEST_HOLD_S from a frame stays unknown.
    """
    held: SourceFrame | None = None
    start_s = reached_s = 0.0
    for frame in frames:
        if held is None:
            held, start_s = frame, frame.time_s
        elif frame.time_s - held.time_s > LONGEST_HOLD_S:
            yield Chosen(held, start_s, reached_s)
            held, start_s = frame, frame.time_s
        elif every_frame or frame.is_shortcut or _slot(frame.time_s) > _slot(held.time_s):
            second = math.floor(frame.time_s)
            border_s = second if second > held.time_s else frame.time_s
            yield Chosen(held, start_s, border_s)
            held, start_s = frame, border_s
        reached_s = min(
            round(frame.time_s + frame.duration_s, 5), math.floor(held.time_s + LONGEST_HOLD_S)
        )
    if held is not None:
        yield Chosen(held, start_s, reached_s)


def by_second(chosen: Iterable[Chosen]) -> Iterator[list[Chosen]]:
    """Each second's frames, as soon as they are known to be all. A gap also ends a group."""
    group: list[Chosen] = []
    for choice in chosen:
        if group and choice.start_s != group[-1].end_s:
            yield group
            group = []
        group.append(choice)
        if choice.end_s >= math.floor(choice.source.time_s) + 1:
            yield group
            group = []
    if group:
        yield group


def _slot(time_s: float, per_s: int = CHOICES_PER_S) -> int:
    return math.floor((time_s + EPSILON_S) * per_s)
