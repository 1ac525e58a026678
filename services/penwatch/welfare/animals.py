"""Each track's totals."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import STATES
from penwatch.storage.rows import by_activity
from penwatch.v1.common_pb2 import Episode
from penwatch.v1.welfare_pb2 import Animal, Bouts, Budget, Stretch
from penwatch.welfare.bouts import LONGEST_BREAK_S, SHORTEST_LYING_S, SHORTEST_VISIT_S, spans
from penwatch.welfare.roster import Roster, totals


def budget(seconds: NDArray[np.float64]) -> Budget:
    return Budget(**{f"{state}_s": s for state, s in zip(STATES, seconds, strict=True)})


def describe_animals(
    rows: NDArray[Any], roster: Roster, episodes: Sequence[tuple[str, Episode]], *, metres: bool
) -> list[Animal]:
    count, spent_s = len(roster.keys), by_activity(rows, "s")
    names = ("distance_px", "distance_body_lengths", "distance_m", "identity_doubt")
    sums = totals(roster.of_row, np.column_stack([*(rows[name] for name in names), spent_s]), count)
    fights = Counter((run, track) for run, e in episodes for track in (e.track_a, e.track_b))
    given = Counter((run, e.initiator) for run, e in episodes)
    received = Counter(
        (run, e.track_a + e.track_b - e.initiator) for run, e in episodes if e.initiator
    )
    lying = _bouts(rows, roster, "lying_bits", SHORTEST_LYING_S)
    visits = _bouts(rows, roster, "eating_bits", SHORTEST_VISIT_S)
    animals = [
        Animal(
            run_id=key[0],
            track_id=key[1],
            budget=budget(total[len(names) :]),
            distance_px=total[0],
            distance_body_lengths=total[1],
            distance_m=total[2] if metres else None,
            identity_confidence=np.exp(-total[3]),
            fights=fights[key],
            fights_given=given[key],
            fights_received=received[key],
            lying_bouts=lying[track],
            feeding_visits=visits[track],
        )
        for track, (key, total) in enumerate(zip(roster.keys, sums, strict=True))
    ]
    for track, stretch in zip(roster.track_of_stretch, _stretches(rows, roster), strict=True):
        animals[track].stretches.append(stretch)
    return animals


def _stretches(rows: NDArray[Any], roster: Roster) -> list[Stretch]:
    count, stretch = len(roster.track_of_stretch), roster.stretch_of_row
    sums = totals(stretch, np.c_[rows["distance_body_lengths"], by_activity(rows, "s")], count)
    first, last = np.full(count, np.inf), np.zeros(count)
    np.minimum.at(first, stretch, rows["minute"])
    np.maximum.at(last, stretch, rows["minute"])
    return [
        Stretch(
            start_s=60 * start,
            end_s=60 * end + 60,
            budget=budget(total[1:]),
            distance_body_lengths=total[0],
        )
        for start, end, total in zip(first, last, sums, strict=True)
    ]


def _bouts(rows: NDArray[Any], roster: Roster, column: str, shortest_s: int) -> list[Bouts]:
    track, start_s, end_s = spans(rows, column, roster.of_row, LONGEST_BREAK_S, shortest_s).T
    lengths_s = np.split(end_s - start_s, track.searchsorted(np.arange(1, len(roster.keys))))
    return [
        Bouts(count=len(s), mean_s=s.sum() / max(len(s), 1), longest_s=s.max(initial=0))
        for s in lengths_s
    ]
