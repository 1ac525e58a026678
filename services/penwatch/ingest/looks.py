"""Detecting in the chosen frames that need it, while later ones are decoded."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from penwatch.frames import Frame
from penwatch.inference.model import PARALLEL_CALLS
from penwatch.ingest import view
from penwatch.ingest.attention import attended
from penwatch.ingest.detector import TRACKING_MIN_SCORE, Detections
from penwatch.ingest.profile import Profile
from penwatch.ingest.sampling import LOOKS_PER_S, Chosen, by_second
from penwatch.video.recording import SourceFrame

IN_FLIGHT = LOOKS_PER_S * (PARALLEL_CALLS + 4)


@dataclass(frozen=True)
class Look:
    frame: Frame
    source: SourceFrame
    pixels: NDArray[np.uint8]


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


class Watcher:
    """Turns chosen frames into looks, in order. Blank or frozen ones only add to `blank_s`.

    Unless it is to see `every_frame`, a look also stands for the calm frames before it in its
    second. Working `ahead` uses every core for one source, and delays each look a little.
    """

    def __init__(
        self, profile: Profile, first: SourceFrame, *, every_frame: bool = False, ahead: bool = True
    ) -> None:
        self.blank_s, self._profile, self._ahead = 0.0, profile, ahead
        # The less steady boxes of YOLOv4 gave extra tracks when looks were left out.
        self._every_frame = every_frame or len(profile.detectors) > 1
        self._source_size = first.size
        self._input_sizes = profile.input_sizes(*first.display_size)

    def looks(self, chosen: Iterable[Chosen]) -> Iterator[Look]:
        freeze, groups = view.Freeze(), self._groups(chosen)
        seen = self._in_parallel(groups) if self._ahead else map(self._see, groups)
        for choice, small, look in chain.from_iterable(seen):
            if look is None or freeze.is_frozen(choice.source.time_s, look.pixels, small):
                self.blank_s += choice.end_s - choice.start_s
            else:
                yield look

    def _groups(self, chosen: Iterable[Chosen]) -> Iterator["_Group"]:
        before, (width, height) = None, max(self._input_sizes)
        size = max(width // view.SHRINK, 2), max(height // view.SHRINK, 2)
        for choices in ([each] for each in chosen) if self._every_frame else by_second(chosen):
            thumbnails = [choice.source.grey(size) for choice in choices]
            yield choices, [thumbnails[0] if before is None else before, *thumbnails]
            before = thumbnails[-1]

    def _in_parallel(self, groups: Iterable["_Group"]) -> Iterator[list["_Seen"]]:
        pending, frames = deque[tuple[int, Future[list[_Seen]]]](), 0
        # One spare worker has a picture ready whenever a core comes free.
        with ThreadPoolExecutor(PARALLEL_CALLS + 1) as pool:
            for group in groups:
                pending.append((len(group[0]), pool.submit(copy_context().run, self._see, group)))
                frames += len(group[0])
                while frames > IN_FLIGHT:
                    count, future = pending.popleft()
                    frames -= count
                    yield future.result()
            for _, future in pending:
                yield future.result()

    def _see(self, group: "_Group") -> list["_Seen"]:
        choices, thumbnails = group
        pictures: dict[int, NDArray[np.uint8]] = {}

        def detect(at: int) -> Detections:
            pictures[at] = pixels = choices[at - 1].source.rgb(max(self._input_sizes))
            return self._profile.detect(
                pixels, self._input_sizes, self._source_size, TRACKING_MIN_SCORE
            )

        places = range(1, len(thumbnails))
        blank = [at for at in places if view.is_blank(thumbnails[at])]
        # A run's first second is seen in full, so that its tracks start at once.
        if blank or len(choices) == 1 or thumbnails[0] is thumbnails[1]:
            found = {at: detect(at) for at in places if at not in blank}
        else:
            found = attended(thumbnails, self._source_size, detect)
        seen: list[_Seen] = []
        for after, at in pairwise([0, *sorted([*found, *blank])]):
            choice, look = replace(choices[at - 1], start_s=choices[after].start_s), None
            if at in found:
                look = self._look(choice, found[at], pictures[at], thumbnails[at - 1 : at + 1])
            seen.append((choice, thumbnails[at], look))
        return seen

    def _look(
        self,
        choice: Chosen,
        found: Detections,
        pixels: NDArray[np.uint8],
        last_two: list[NDArray[np.uint8]],
    ) -> Look:
        source, animals = choice.source, found.boxes / (self._source_size * 2)
        moving = view.has_moved(last_two[0], last_two[1], animals)
        times = (source.time_s, choice.start_s, choice.end_s)
        seen = (found.boxes, found.scores, found.activities, found.fight_boxes)
        return Look(Frame(source.index, *times, *seen, moving, found.inference_ms), source, pixels)


# Frames, and the thumbnails of the frame before them and of each.
_Group = tuple[list[Chosen], list[NDArray[np.uint8]]]
_Seen = tuple[Chosen, NDArray[np.uint8], Look | None]
