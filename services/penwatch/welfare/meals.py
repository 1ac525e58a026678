"""Comparing each animal with its pen-mates over the first minutes of a feeding."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import EATING, LYING, STANDING
from penwatch.storage.rows import Minutes
from penwatch.welfare.feedings import JUDGED_MINUTES, judged_part
from penwatch.welfare.roster import Roster, measures, totals

FEWEST_ANIMALS = 3
LEAST_SEEN_S, LEAST_SEEN_OF_MATES = 150, 0.6
LEAST_MATES_EATING = 0.3
FEATURES = ("eating_vs_mates", "standing_over_mates", "lying_over_mates", "distance_vs_mates")
WALKED = 3


@dataclass(frozen=True)
class Meal:
    """Each activity's share, then body lengths a minute: its own, and its mates' medians."""

    stretch: int
    start_s: float
    own: NDArray[np.float64]
    mates: NDArray[np.float64]

    @property
    def features(self) -> list[float]:
        own, mates = self.own.tolist(), self.mates.tolist()
        return [
            own[EATING] / mates[EATING],
            own[STANDING] - mates[STANDING],
            own[LYING] - mates[LYING],
            (own[WALKED] + 1) / (mates[WALKED] + 1),
        ]

    def reason(self, abnormal: bool) -> str:
        own, mates = self.own, self.mates
        reason = f"ate {own[EATING]:.0%} of the feeding; pen-mates {mates[EATING]:.0%}"
        for verb, activity in (("Lay", LYING), ("Stood", STANDING)):
            if abnormal and abs(own[activity] - mates[activity]) > 0.2:
                reason += f". {verb} {own[activity]:.0%} of it; pen-mates {mates[activity]:.0%}"
        if abnormal and not 0.5 < self.features[WALKED] < 2:
            reason += (
                f". Walked {own[WALKED]:.0f} body lengths a minute; pen-mates {mates[WALKED]:.0f}"
            )
        return reason


def meals_at(minutes: Minutes, roster: Roster, feeding: range) -> Iterator[Meal]:
    """One for each stretch that was seen enough, against the other tracks in the same minutes."""
    during = judged_part(minutes.animals, feeding)
    rows, stretches = minutes.animals[during], roster.stretch_of_row[during]
    observed = minutes.pen[judged_part(minutes.pen, feeding)]
    tracks, track = np.unique(roster.of_row[during], return_inverse=True)
    values, minute = measures(rows), rows["minute"] - feeding.start
    table = totals(track * JUDGED_MINUTES + minute, values, len(tracks) * JUDGED_MINUTES)
    for stretch in np.unique(stretches).tolist():
        mine = stretches == stretch
        sums = table.reshape(len(tracks), JUDGED_MINUTES, -1)[:, minute[mine]].sum(1)
        seen_s, me = sums[:, :WALKED].sum(1), track[mine][0]
        span_s = observed["observed_s"][np.isin(observed["minute"], rows["minute"][mine])].sum()
        mates = (seen_s >= LEAST_SEEN_OF_MATES * span_s) & (np.arange(len(tracks)) != me)
        if seen_s[me] >= LEAST_SEEN_S and mates.sum() >= FEWEST_ANIMALS - 1:
            usual = np.median(sums[mates] / seen_s[mates, None], axis=0)
            if usual[EATING] >= LEAST_MATES_EATING:
                yield Meal(stretch, 60 * feeding.start, sums[me] / seen_s[me], usual)
