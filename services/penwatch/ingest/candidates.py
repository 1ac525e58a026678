"""Chosen frames that the detector may be shown, and which of them it is shown."""

import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import LYING
from penwatch.ingest import view
from penwatch.ingest.attention import Sight, hard_to_follow, may_be_butting, view_moved
from penwatch.ingest.detector import TRACKING_MIN_SCORE, Detections
from penwatch.ingest.profile import Profile
from penwatch.ingest.sampling import Chosen
from penwatch.video.frame import SourceFrame

# Looks at a fight are a fifth of a second apart, as nearly as the frame rate allows.
CLOSE_WATCH_S = 0.25


@dataclass(frozen=True)
class Seen:
    pixels: NDArray[np.uint8]
    found: Detections
    sight: Sight
    source: SourceFrame | None


class Eye:
    """For the frames of one run."""

    def __init__(self, profile: Profile, first: SourceFrame, *, keep_sources: bool) -> None:
        self._keep_sources = keep_sources
        self._profile, self._source_size = profile, first.size
        self._input_sizes = profile.input_sizes(*first.display_size)
        width, height = max(self._input_sizes)
        self._thumbnail_size = max(width // view.SHRINK, 2), max(height // view.SHRINK, 2)

    def thumbnail(self, source: SourceFrame) -> NDArray[np.uint8]:
        return source.grey(self._thumbnail_size)

    def see(self, source: SourceFrame) -> Seen | None:
        """None for a blank picture."""
        if view.is_blank(thumbnail := self.thumbnail(source)):
            return None
        pixels = source.rgb(max(self._input_sizes))
        found = self._profile.detect(
            pixels, self._input_sizes, self._source_size, TRACKING_MIN_SCORE
        )
        scale = np.divide(self._thumbnail_size * 2, self._source_size * 2)
        sight = Sight(thumbnail, found.boxes * scale, found.scores, found.activities[:, LYING])
        return Seen(pixels, found, sight, source if self._keep_sources else None)


class Candidate:
    """It lets go of its frame as soon as it can, as large ones take much memory."""

    def __init__(self, choice: Chosen, eye: Eye, *, last_of_second: bool) -> None:
        self.index, self.time_s = choice.source.index, choice.source.time_s
        self.start_s, self.end_s, self.last_of_second = choice.start_s, choice.end_s, last_of_second
        self.is_shortcut = choice.source.is_shortcut
        self._source: SourceFrame | None = choice.source
        self.looked_at, self._eye, self._lock = False, eye, threading.Lock()
        self._seen: Seen | None = None

    def seen(self) -> Seen | None:
        """Looks at it once, though the workers of the legs on both sides may ask together."""
        with self._lock:
            if self._source:
                self._seen, self.looked_at, self._source = self._eye.see(self._source), True, None
            return self._seen

    def thumbnail(self) -> NDArray[np.uint8]:
        """Of one that has not been looked at."""
        assert self._source
        return self._eye.thumbnail(self._source)

    def let_go(self) -> None:
        self._source = None


@dataclass(frozen=True)
class Leg:
    """The candidates from one look that is sure to be made to the next."""

    before: Candidate | None  # None at the start, and after a gap
    candidates: Sequence[Candidate]
    is_first: bool = False


def legs(seconds: Iterable[Sequence[Chosen]], eye: Eye) -> Iterator[Leg]:
    """Each second has one sure look, which is at its last frame unless there are shortcuts.

    Then it is at the shortcut, and at the same fraction of the seconds that have none. So the
    last look before the next shortcut comes as early as it can.
    """
    before: Candidate | None = None
    rest, fraction = list[Candidate](), 1.0
    for choices in seconds:
        is_first = before is None
        if before and (rest or [before])[-1].end_s != choices[0].start_s:
            yield from [Leg(before, rest)] * bool(rest)
            before, rest = None, []
        second = math.floor(choices[0].source.time_s)
        for choice in choices:
            fraction = choice.source.time_s - second if choice.source.is_shortcut else fraction
        sure = len(choices) - 1
        # A frame that also stands for the next second cannot hand that on to an earlier one.
        if before and choices[-1].end_s <= second + 1:
            sure = int(np.argmin([abs(c.source.time_s - second - fraction) for c in choices]))
        group = [Candidate(each, eye, last_of_second=each is choices[-1]) for each in choices]
        yield Leg(before, rest + group[: sure + 1], is_first)
        before, rest = group[sure], group[sure + 1 :]
    yield from [Leg(before, rest)] * bool(rest)


def walk(leg: Leg, *, closely: bool) -> Sequence[Candidate]:
    """Look at its end, and split the time between two looks for as long as they leave doubt.

    The first leg is watched closely, so that its tracks start at once.
    """
    path = [leg.before, *leg.candidates] if leg.before else leg.candidates
    path[-1].seen()
    if not leg.before:
        path[0].seen()
    spans = [(0, len(path) - 1)]
    while spans:
        after, at = spans.pop()
        if at - after < 2:
            continue
        # Even places come first, so that ten candidates a second can give five even looks.
        middle = after + (2 * round((at - after) / 4) or 1)
        if _in_doubt(path[after], path[middle], path[at], closely or leg.is_first):
            path[middle].seen()
            spans += [(after, middle), (middle, at)]
    for candidate in leg.candidates:
        candidate.let_go()
    return leg.candidates


def _in_doubt(earlier: Candidate, middle: Candidate, later: Candidate, closely: bool) -> bool:
    before, after = earlier.seen(), later.seen()
    if not (before and after):
        return bool(before or after)
    if hard_to_follow(before.sight, after.sight):
        return True
    return later.time_s - earlier.time_s > CLOSE_WATCH_S and (
        closely
        or len(before.found.fight_boxes) + len(after.found.fight_boxes) > 0
        or view_moved(before.sight, after.sight)
        or may_be_butting(before.sight, middle.thumbnail, after.sight)
    )
