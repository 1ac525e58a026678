"""Choosing frames by their timestamps, and detecting in them while later ones are decoded."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.frames import LONGEST_HOLD_S, Frame
from penwatch.inference.model import PARALLEL_CALLS
from penwatch.ingest import view
from penwatch.ingest.detector import TRACKING_MIN_SCORE, Detections
from penwatch.ingest.profile import Profile
from penwatch.video.recording import SourceFrame

LOOKS_PER_S = 5
IN_FLIGHT = 2 * PARALLEL_CALLS + 8
EPSILON_S = 1e-4


@dataclass(frozen=True)
class Chosen:
    """A frame, and the stretch of time that it stands for."""

    source: SourceFrame
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Look:
    frame: Frame
    source: SourceFrame
    pixels: NDArray[np.uint8]


def choose(frames: Iterable[SourceFrame], every_frame: bool) -> Iterator[Chosen]:
    """The first frame of each fifth of a second, standing for the time until the next.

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
        elif every_frame or _slot(frame.time_s) > _slot(held.time_s):
            second = math.floor(frame.time_s)
            border_s = second if second > held.time_s else frame.time_s
            yield Chosen(held, start_s, border_s)
            held, start_s = frame, border_s
        reached_s = min(
            round(frame.time_s + frame.duration_s, 5), math.floor(held.time_s + LONGEST_HOLD_S)
        )
    if held is not None:
        yield Chosen(held, start_s, reached_s)


def in_batches(looks: Iterable[Look], span_s: int) -> Iterator[list[Look]]:
    """Whole seconds, as Record requires, each batch as soon as it is known to be whole."""
    batch, until_s = list[Look](), 0.0
    for look in looks:
        if batch and look.frame.time_s >= until_s:
            yield batch
            batch = []
        batch.append(look)
        if look.frame.end_s >= (until_s := span_s * (math.floor(look.frame.time_s / span_s) + 1)):
            yield batch
            batch = []
    if batch:
        yield batch


def _slot(time_s: float) -> int:
    return math.floor((time_s + EPSILON_S) * LOOKS_PER_S)


class Watcher:
    """Turns chosen frames into looks, in order. Blank or frozen ones only add to `blank_s`.

    Working `ahead` uses every core for one source, and delays each look by a few frames.
    """

    def __init__(self, profile: Profile, first: SourceFrame, *, ahead: bool = True) -> None:
        self.blank_s, self._ahead = 0.0, ahead
        self._profile = profile
        self._source_size = first.size
        self._input_sizes = profile.input_sizes(*first.display_size)

    def looks(self, chosen: Iterable[Chosen]) -> Iterator[Look]:
        before, extent = None, np.array(self._source_size * 2)
        freeze = view.Freeze()
        in_turn = (
            self._in_parallel(chosen) if self._ahead else ((c, self._see(c.source)) for c in chosen)
        )
        for choice, (pixels, small, found) in in_turn:
            if found is None or freeze.is_frozen(choice.source.time_s, pixels, small):
                self.blank_s += choice.end_s - choice.start_s
                continue
            moving = before is not None and view.has_moved(before, small, found.boxes / extent)
            before, source = small, choice.source
            times = (source.time_s, choice.start_s, choice.end_s)
            seen = (found.boxes, found.scores, found.activities, found.fight_boxes)
            yield Look(
                Frame(source.index, *times, *seen, moving, found.inference_ms), source, pixels
            )

    def _in_parallel(self, chosen: Iterable[Chosen]) -> Iterator[tuple[Chosen, "_Seen"]]:
        pending: deque[tuple[Chosen, Future[_Seen]]] = deque()
        # One spare worker has a picture ready whenever a core comes free.
        with ThreadPoolExecutor(PARALLEL_CALLS + 1) as pool:
            for choice in chosen:
                pending.append((choice, pool.submit(self._see, choice.source)))
                if len(pending) > IN_FLIGHT:
                    oldest, future = pending.popleft()
                    yield oldest, future.result()
            for choice, future in pending:
                yield choice, future.result()

    def _see(self, source: SourceFrame) -> "_Seen":
        pixels = source.rgb(max(self._input_sizes))
        small = view.thumbnail(pixels)
        if view.is_blank(small):
            return pixels, small, None
        found = self._profile.detect(
            pixels, self._input_sizes, self._source_size, TRACKING_MIN_SCORE
        )
        return pixels, small, found


_Seen = tuple[NDArray[np.uint8], NDArray[np.uint8], Detections | None]
