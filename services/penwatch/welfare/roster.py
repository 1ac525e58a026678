"""Whose each stored row is: which track, and which stretch of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import UNKNOWN
from penwatch.storage.rows import by_activity

EVEN_ODDS = np.log(2)


@dataclass(frozen=True)
class Roster:
    """Tracks and stretches are numbered in the order in which they appeared.

    A new stretch begins in the minute by which a change of animal has become likelier than not.
    """

    keys: list[tuple[str, int]]
    of_row: NDArray[np.int64]
    stretch_of_row: NDArray[np.int64]
    track_of_stretch: NDArray[np.int64]

    @classmethod
    def of(cls, rows: NDArray[Any]) -> Roster:
        numbers: dict[tuple[str, int], int] = {}
        current: dict[int, tuple[int, float]] = {}
        of_row, stretch_of_row, tracks = [], [], list[int]()
        for run, track_id, doubt in rows[["run_id", "track_id", "identity_doubt"]].tolist():
            track = numbers.setdefault((run, track_id), len(numbers))
            stretch, gathered = current.get(track, (0, np.inf))
            if gathered + doubt >= EVEN_ODDS:
                stretch, gathered, doubt = len(tracks), 0, 0
                tracks.append(track)
            current[track] = (stretch, gathered + doubt)
            of_row.append(track)
            stretch_of_row.append(stretch)
        return cls(
            list(numbers), *(np.array(a, np.int64) for a in (of_row, stretch_of_row, tracks))
        )


def measures(rows: NDArray[Any]) -> NDArray[np.float64]:
    """(rows, 4). Over the time seen, they are each activity's share and body lengths a minute."""
    return np.c_[by_activity(rows, "s")[:, :UNKNOWN], 60 * rows["distance_body_lengths"]]


def totals(groups: NDArray[np.int64], values: NDArray[Any], count: int) -> NDArray[np.float64]:
    """(count, columns): the sum of each group's rows."""
    return np.stack([np.bincount(groups, column, count) for column in values.T], axis=1)
