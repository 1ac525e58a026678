"""Who did what when, in a bounded number of equal steps."""

import math
from collections.abc import Iterator, Sequence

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

    def parts(minute: NDArray[np.int64]) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
        """Each step in a minute, and its seconds as bits. A spare step takes any outside."""
        since_s = 60 * minute - math.floor(start_s)
        for more in range(math.ceil(60 / step_s) + 1):
            step = since_s // step_s + more
            first, end = (np.clip(n * step_s - since_s, 0, 60) for n in (step, step + 1))
            yield np.clip(step, -1, steps), (1 << end) - (1 << first)

    for step, mask in parts(minutes.animals["minute"]):
        counts = np.bitwise_count(bits & mask[:, None]).astype(np.float32)
        np.add.at(spent, (roster.of_row, step), counts)
    for step, mask in parts(minutes.pen["minute"]):
        np.add.at(covered, step, np.bitwise_count(minutes.pen["covered_bits"] & mask))
    spent = spent[:, :-1]
    means = (spent.sum(0) / np.maximum(covered[:-1, None], 1)).T.tolist()
    letters = LETTERS[np.where(spent.any(2), spent.argmax(2), -1)]
    pen = Timeline(step_s=step_s, **dict(zip(STATES, means, strict=True)))
    return pen, [row.tobytes().decode() for row in letters]
