"""Finding feedings, and comparing each animal with its pen-mates during one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import EATING, LYING, STANDING, UNKNOWN
from penwatch.storage.rows import Minutes, by_activity

FEEDING_SHARE = 0.5
RUSH_ANIMALS, RUSH_SHARE = 3.6, 0.6
SHORTEST_MINUTES, JUDGED_MINUTES = 3, 6
FEWEST_ANIMALS = 3
LEAST_SEEN = 0.6
FEATURES = ("eating_vs_mates", "standing_over_mates", "lying_over_mates", "distance_vs_mates")


@dataclass(frozen=True)
class Comparison:
    """The animals seen enough in a feeding's first minutes. Mates' figures are medians."""

    animals: NDArray[np.int64]  # (n,)
    shares: NDArray[np.float64]  # (n, 4): of each activity, then body lengths walked a minute
    mates: NDArray[np.float64]  # (n, 4)

    @property
    def features(self) -> NDArray[np.float64]:
        """(n, 4) in the order of FEATURES."""
        own, mates = self.shares.T, self.mates.T
        eating, distance = (
            own[EATING] / np.maximum(mates[EATING], 0.05),
            (own[3] + 1) / (mates[3] + 1),
        )
        return np.stack(
            [eating, own[STANDING] - mates[STANDING], own[LYING] - mates[LYING], distance], axis=1
        )


def find_feedings(minutes: Minutes, *, timed: bool) -> list[range]:
    """Runs of minutes in which most of the pen eats.

    A small group that is fed ad lib also eats together now and then, so unless the pen is known
    to be fed at set times, the run must begin with a rush too large to be chance.
    """
    times = minutes.pen["minute"]
    row = times.searchsorted(minutes.animals["minute"])
    seen, eating = (
        np.bincount(row, seconds, len(times)) / np.maximum(minutes.pen["observed_s"], 1e-9)
        for seconds in (by_activity(minutes.animals, "s").sum(1), minutes.animals["eating_s"])
    )

    def is_rush(run: NDArray[np.int64]) -> bool:
        rise = eating[run[:SHORTEST_MINUTES]].max() - eating[times == times[run[0]] - 2].sum()
        return bool(rise >= max(RUSH_ANIMALS, RUSH_SHARE * seen[run].mean()))

    busy = np.flatnonzero(eating > FEEDING_SHARE * seen)
    # One slack minute, as when someone walks through, does not end a feeding.
    runs = np.split(busy, np.flatnonzero(np.diff(times[busy]) > 2) + 1)
    return [
        range(times[run[0]], times[run[-1]] + 1)
        for run in runs
        if len(run) >= SHORTEST_MINUTES and (timed or is_rush(run))
    ]


def judged_part(rows: NDArray[Any], feeding: range) -> NDArray[np.bool_]:
    return (rows["minute"] >= feeding.start) & (rows["minute"] <= feeding[:JUDGED_MINUTES][-1])


def compare(
    minutes: Minutes, animal_of_row: NDArray[np.int64], feeding: range
) -> Comparison | None:
    """None when too few animals were seen for pen-mates to be a yardstick."""
    during = judged_part(minutes.animals, feeding)
    animals, row = np.unique(animal_of_row[during], return_inverse=True)
    totals = np.zeros((len(animals), 4))
    rows = minutes.animals[during]
    known_s = by_activity(rows, "s")[:, :UNKNOWN]
    np.add.at(totals, row, np.c_[known_s, 60 * rows["distance_body_lengths"]])
    seen_s = totals[:, :3].sum(1)
    enough = (
        seen_s >= LEAST_SEEN * minutes.pen["observed_s"][judged_part(minutes.pen, feeding)].sum()
    )
    enough &= seen_s >= LEAST_SEEN * 60 * SHORTEST_MINUTES
    if enough.sum() < FEWEST_ANIMALS:
        return None
    shares = totals[enough] / seen_s[enough, None]
    mates = np.stack([np.median(np.delete(shares, i, axis=0), axis=0) for i in range(len(shares))])
    return Comparison(animals[enough], shares, mates)
