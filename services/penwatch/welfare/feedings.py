"""Finding feedings, from the way the pen eats or from its schedule."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.days import Days
from penwatch.storage.rows import Minutes, by_activity
from penwatch.v1.common_pb2 import FEEDING_AD_LIB, FEEDING_TIMED, Pen

FEEDING_SHARE = 0.5
RUSH_ANIMALS, RUSH_SHARE = 3.6, 0.6
SHORTEST_MINUTES, JUDGED_MINUTES = 3, 6
LATE_MINUTES = 30


def find_feedings(minutes: Minutes, pen: Pen, days: Days | None = None) -> list[range]:
    """Ranges of minutes. A scheduled feeding counts even if nobody came, once it is overdue."""
    if pen.feeding == FEEDING_AD_LIB:
        return []
    times, sittings = minutes.pen["minute"], _sittings(minutes)
    if days is None or not pen.feeding_times_s:
        timed = pen.feeding == FEEDING_TIMED or pen.feeding_times_s
        return [sitting for sitting, rush in sittings if rush or timed]
    feedings = {sitting for sitting, rush in sittings if rush}
    for due in {
        round(s / 60) for s in days.daily(pen.feeding_times_s, 60 * times[0], 60 * times[-1])
    }:
        near = [s for s, _ in sittings if s.start - LATE_MINUTES <= due < s.stop + LATE_MINUTES]
        watched = np.count_nonzero((times >= due) & (times < due + LATE_MINUTES))
        if near:
            feedings.add(min(near, key=lambda s: (s not in feedings, abs(s.start - due))))
        elif watched == LATE_MINUTES:
            feedings.add(range(due, due + JUDGED_MINUTES))
    return sorted(feedings, key=lambda feeding: feeding.start)


def animals_at_once(minutes: Minutes) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each minute, the mean number in view and the mean number eating."""
    row = minutes.pen["minute"].searchsorted(minutes.animals["minute"])
    seen, eating = (
        np.bincount(row, seconds, len(minutes.pen)) / np.maximum(minutes.pen["observed_s"], 1e-9)
        for seconds in (by_activity(minutes.animals, "s").sum(1), minutes.animals["eating_s"])
    )
    return seen, eating


def _sittings(minutes: Minutes) -> list[tuple[range, bool]]:
    """Runs of minutes in which most of the pen eats, and whether each began with a rush.

    A small group that is fed ad lib also eats together now and then, but it does not rush.
    """
    times, (seen, eating) = minutes.pen["minute"], animals_at_once(minutes)

    def is_rush(run: NDArray[np.int64]) -> bool:
        rise = eating[run[:SHORTEST_MINUTES]].max() - eating[times == times[run[0]] - 2].sum()
        return bool(rise >= max(RUSH_ANIMALS, RUSH_SHARE * seen[run].mean()))

    busy = np.flatnonzero(eating > FEEDING_SHARE * seen)
    # One slack minute, as when someone walks through, does not end a feeding.
    runs = np.split(busy, np.flatnonzero(np.diff(times[busy]) > 2) + 1)
    return [
        (range(times[run[0]], times[run[-1]] + 1), is_rush(run))
        for run in runs
        if len(run) >= SHORTEST_MINUTES
    ]


def judged_part(rows: NDArray[Any], feeding: range) -> slice:
    """Of rows in time order."""
    first, last = rows["minute"].searchsorted([feeding.start, feeding[:JUDGED_MINUTES].stop])
    return slice(first, last)
