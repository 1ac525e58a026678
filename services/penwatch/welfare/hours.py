"""Comparing each animal with its pen-mates over its last few hours, which needs no feeding."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import EATING, LYING
from penwatch.storage.rows import Minutes
from penwatch.welfare.bouts import LONGEST_BREAK_S, SHORTEST_LYING_S, spans
from penwatch.welfare.meals import FEWEST_ANIMALS, WALKED
from penwatch.welfare.roster import Roster, measures, totals

BLOCK_MINUTES, FEWEST_BLOCKS, MOST_BLOCKS = 20, 3, 18
LEAST_SEEN_S = 0.5 * 60 * BLOCK_MINUTES
LAY_DOWN = WALKED + 1
COMPARED = [EATING, LYING, WALKED, LAY_DOWN]
# How far healthy animals differ from one another for good, as a share of the usual value.
TEMPERAMENT = np.array([0.08, 0.02, 0.05, 0.08])
# An animal is odd when luck gives such a difference this seldom, and some measure is also off by
# this share of its mates'.
MOST_LUCK, LEAST_CHANGE = 0.015, np.array([0.3, 0.1, 0.3, 0.25])
FLOORS = np.array([0.005, 0.01, 0.05, 0.1])


@dataclass(frozen=True)
class Hours:
    """The COMPARED measures of an animal and of its mates, and how unlikely the gap is."""

    stretch: int
    start_s: float
    end_s: float
    seen_s: float
    own: NDArray[np.float64]
    mates: NDArray[np.float64]
    luck: float

    @property
    def odd(self) -> NDArray[np.bool_]:
        changed = np.abs(self.own - self.mates) >= LEAST_CHANGE * self.mates + FLOORS
        return changed & (self.luck <= MOST_LUCK)

    def reason(self) -> str:
        (ate, lay, walked, bouts), (mates_ate, mates_lay, mates_walked, mates_bouts) = (
            self.own,
            self.mates,
        )
        parts = [
            f"ate {ate:.0%} of the time; pen-mates {mates_ate:.0%}",
            f"lay {lay:.0%} of the time; pen-mates {mates_lay:.0%}",
            f"walked {60 * walked:.0f} body lengths an hour; pen-mates {60 * mates_walked:.0f}",
            f"lay down {bouts:.1f} times an hour; pen-mates {mates_bouts:.1f}",
        ]
        first, *others = [part for part, odd in zip(parts, self.odd, strict=True) if odd] or parts[
            :1
        ]
        return ". ".join(
            [f"over {self.seen_s / 3600:.1f} hours {first}", *map(str.capitalize, others)]
        )


def last_hours(minutes: Minutes, roster: Roster) -> Iterator[Hours]:
    """One for each stretch that lasted long enough.

    Chance is measured in the pen itself: by how much its animals vary from one block of time to
    the next, once what the whole pen did in that block is taken out.
    """
    rows = minutes.animals
    values = np.c_[measures(rows), 3600 * _bouts_begun(rows, roster)]
    block = rows["minute"] // BLOCK_MINUTES
    cells, cell = np.unique(np.c_[roster.stretch_of_row, block], axis=0, return_inverse=True)
    sums = totals(cell, values, len(cells))
    seen_s = sums[:, :WALKED].sum(1)
    blocks, block_of = np.unique(cells[:, 1], return_inverse=True)
    pen_s, pen = (
        np.bincount(block_of, seen_s)[block_of],
        totals(block_of, sums, len(blocks))[block_of],
    )
    kept = (seen_s >= LEAST_SEEN_S) & (pen_s - seen_s >= (FEWEST_ANIMALS - 1.5) * seen_s)
    if not kept.any():
        return
    stretches, starts_s, seen_s = cells[kept, 0], 60 * BLOCK_MINUTES * cells[kept, 1], seen_s[kept]
    own = sums[kept][:, COMPARED] / seen_s[:, None]
    others = (pen - sums)[kept][:, COMPARED] / (pen_s[kept] - seen_s)[:, None]
    groups = [
        at
        for at in np.split(np.arange(len(own)), np.flatnonzero(np.diff(stretches)) + 1)
        if len(at) >= FEWEST_BLOCKS
    ]
    if len({*roster.track_of_stretch[[stretches[at[0]] for at in groups]]}) < FEWEST_ANIMALS:
        return
    # SciPy takes longer to import than a short video takes to analyse.
    from scipy.special import fdtrc

    wobbles = np.concatenate([(own - others)[at] - (own - others)[at].mean(0) for at in groups])
    freedom, count = len(wobbles) - len(groups), len(COMPARED)
    chance = wobbles.T @ wobbles / freedom
    groups = [at[-MOST_BLOCKS:] for at in groups]
    mine, theirs = (
        np.array([np.average(a[at], 0, seen_s[at]) for at in groups]) for a in (own, others)
    )
    # An ill mate drags the mean, so it is moved to where the median animal stands.
    standing = (mine + 1e-3) / (theirs + 1e-3)
    for n, at in enumerate(groups):
        rest = np.delete(standing, n, axis=0)
        mates = theirs[n] * np.median(rest, axis=0) / rest.mean(0)
        # Less of anything also varies less, and square roots even that out.
        difference = (
            2 * np.sqrt(mates + FLOORS) * (np.sqrt(mine[n] + FLOORS) - np.sqrt(mates + FLOORS))
        )
        spread = chance / len(at) * (1 + 1 / len(rest)) + np.diag(
            (TEMPERAMENT * mates + FLOORS) ** 2
        )
        # Hotelling's test, as in a small pen chance itself is known only roughly.
        ratio = (
            difference
            @ np.linalg.solve(spread, difference)
            * (freedom - count + 1)
            / freedom
            / count
        )
        luck = fdtrc(count, freedom - count + 1, ratio)
        end_s = min(starts_s[at[-1]] + 60 * BLOCK_MINUTES, 60 * rows["minute"][-1] + 60)
        yield Hours(
            int(stretches[at[0]]), starts_s[at[0]], end_s, seen_s[at].sum(), mine[n], mates, luck
        )


def _bouts_begun(rows: NDArray[Any], roster: Roster) -> NDArray[np.intp]:
    """How many lying bouts began in each row."""
    track, start_s, _ = spans(
        rows, "lying_bits", roster.of_row, LONGEST_BREAK_S, SHORTEST_LYING_S
    ).T
    keys = rows["minute"] * len(roster.keys) + roster.of_row
    order = keys.argsort()
    begun = order[keys.searchsorted(start_s // 60 * len(roster.keys) + track, sorter=order)]
    return np.bincount(begun, minlength=len(rows))
