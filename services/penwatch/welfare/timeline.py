"""Who did what when, in a bounded number of equal steps."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import STATES
from penwatch.storage.rows import Minutes, by_activity
from penwatch.v1.welfare_pb2 import Timeline
from penwatch.welfare.roster import Roster

MOST_STEPS = 300
LETTERS = np.frombuffer(b"SLEU.", np.uint8)


def timelines(
    minutes: Minutes, roster: Roster, start_s: float, end_s: float
) -> tuple[Timeline, Sequence[str]]:
    """The pen's timeline, and a string for each animal."""
    seconds = max(math.ceil(end_s - start_s), 1)
    step_s = math.ceil(seconds / MOST_STEPS)
    steps = math.ceil(seconds / step_s)
    spent = np.zeros((len(roster.keys), steps + 1, len(STATES)), np.float32)
    covered = np.zeros(steps + 1)
    bits = by_activity(minutes.animals, "bits")

    def step_of(minute: NDArray[np.int64], second: int) -> NDArray[np.int64]:
        """Seconds outside the span go to one spare step at the end."""
        return np.clip((60 * minute + second - math.floor(start_s)) // step_s, -1, steps)

    for second in range(60):
        np.add.at(
            spent,
            (roster.of_row, step_of(minutes.animals["minute"], second)),
            (bits >> second & 1).astype(np.float32),
        )
        np.add.at(
            covered,
            step_of(minutes.pen["minute"], second),
            minutes.pen["covered_bits"] >> second & 1,
        )
    spent = spent[:, :-1]
    means = (spent.sum(0) / np.maximum(covered[:-1, None], 1)).T.tolist()
    letters = LETTERS[np.where(spent.any(2), spent.argmax(2), -1)]
    pen = Timeline(step_s=step_s, **dict(zip(STATES, means, strict=True)))
    return pen, [row.tobytes().decode() for row in letters]
