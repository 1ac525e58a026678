"""From chosen frames to looks: what the detector saw, and the time that it stands for."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from penwatch.ahead import map_ahead
from penwatch.frames import Frame
from penwatch.inference.model import PARALLEL_CALLS
from penwatch.ingest.attention import Sight, view_moved
from penwatch.ingest.candidates import Candidate, Eye, Leg, legs, walk
from penwatch.ingest.profile import Profile
from penwatch.ingest.sampling import CHOICES_PER_S, Chosen, by_second
from penwatch.ingest.view import Freeze
from penwatch.video.frame import SourceFrame

# The camera's own movement is judged over about a fifth of a second, whatever the frame rate.
MOVING_OVER_S, SIGHTS_KEPT = 0.15, 12
PIXELS_IN_FLIGHT, MOST_LEGS = 150e6, 12


@dataclass(frozen=True)
class Look:
    frame: Frame
    source: SourceFrame | None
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
    """Gives looks in order. Blank or frozen ones only add to `blank_s`.

    Unless it is to see `every_frame`, a look also stands for frames of its second that were passed
    over. Working `ahead` uses every core for one source, and delays each look a little.
    """

    def __init__(
        self,
        profile: Profile,
        first: SourceFrame,
        *,
        every_frame: bool = False,
        ahead: bool = True,
        keep_sources: bool = False,
    ) -> None:
        self.blank_s, self._every_frame, self._keep_sources = 0.0, every_frame, keep_sources
        self._eye = Eye(profile, first, keep_sources=keep_sources)
        # The less steady boxes of YOLOv4 give extra tracks when looks are far apart.
        self._walk = partial(walk, closely=len(profile.detectors) > 1)
        leg_pixels = math.prod(first.size) * (1 if every_frame else CHOICES_PER_S)
        self._depth = ahead * min(
            max(int(PIXELS_IN_FLIGHT / leg_pixels), PARALLEL_CALLS + 1), 6 * PARALLEL_CALLS
        )

    def looks(self, chosen: Iterable[Chosen]) -> Generator[Look]:
        freeze, recent = Freeze(), deque[tuple[float, Sight]](maxlen=SIGHTS_KEPT)
        for candidate, start_s, end_s in _spans(self._walked(chosen)):
            seen, time_s = candidate.seen(), candidate.time_s
            if not seen or freeze.is_frozen(time_s, seen.pixels, seen.sight.thumbnail):
                self.blank_s += end_s - start_s
                recent.clear()
                continue
            while len(recent) > 1 and time_s - recent[1][0] > MOVING_OVER_S:
                recent.popleft()
            moving = bool(recent) and view_moved(recent[0][1], seen.sight)
            recent.append((time_s, seen.sight))
            found, times = seen.found, (time_s, start_s, end_s)
            rows = (found.boxes, found.scores, found.activities, found.fight_boxes)
            frame = Frame(candidate.index, *times, *rows, moving, found.inference_ms)
            yield Look(frame, seen.source, seen.pixels)

    def _walked(self, chosen: Iterable[Chosen]) -> Iterator[Candidate]:
        groups = ([each] for each in chosen) if self._every_frame else by_second(chosen)
        todo = legs(groups, self._eye)
        if not self._depth:
            return chain.from_iterable(map(self._walk, todo))
        # Whoever keeps sources cuts clips from a short reel, which must not be read far ahead.
        jobs = ([leg] for leg in todo) if self._keep_sources else _between_shortcuts(todo)
        # With single frames as jobs, a spare worker has a picture ready whenever a core comes free.
        workers = PARALLEL_CALLS + self._every_frame
        return chain.from_iterable(map_ahead(self._walk_all, jobs, workers, self._depth))

    def _walk_all(self, job: list[Leg]) -> list[Candidate]:
        return [candidate for leg in job for candidate in self._walk(leg)]


def _between_shortcuts(todo: Iterable[Leg]) -> Iterator[list[Leg]]:
    """The legs from one keyframe to the next go to one worker, so that each decodes on its own."""
    job, gathering = list[Leg](), False
    for leg in todo:
        job.append(leg)
        if leg.candidates[-1].is_shortcut or (leg.is_first and leg.candidates[0].is_shortcut):
            yield job
            job, gathering = [], True
        elif not gathering or len(job) > MOST_LEGS:
            yield from ([each] for each in job)
            job, gathering = [], False
    if job:
        yield job


def _spans(candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, float, float]]:
    """Each that was looked at stands for those before it, and a second's last for the rest too."""
    second = list[Candidate]()
    for candidate in candidates:
        second.append(candidate)
        if candidate.last_of_second:
            looked_at = [each for each in second if each.looked_at]
            ends_s = [each.end_s for each in [*looked_at[:-1], candidate]]
            yield from zip(looked_at, [second[0].start_s, *ends_s], ends_s, strict=False)
            second = []
