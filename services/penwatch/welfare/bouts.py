"""Joining seconds into lying bouts, feeding visits and disturbances."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

LONGEST_BREAK_S, SHORTEST_LYING_S, SHORTEST_VISIT_S = 8, 30, 10


def spans(
    rows: NDArray[Any],
    column: str,
    owners: NDArray[np.int64],
    longest_break_s: int,
    shortest_s: int,
) -> NDArray[np.int64]:
    """(n, 3) owner, start_s and end_s of the runs of seconds that are set in a `_bits` column."""
    some = np.flatnonzero(rows[column])
    order = some[np.lexsort((rows["minute"][some], owners[some]))]
    bits, minutes, owners = rows[column][order], rows["minute"][order], owners[order]

    def where(edges: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        flags = np.unpackbits(edges.astype("<i8").view(np.uint8), bitorder="little")
        row, second = np.divmod(np.flatnonzero(flags.view(bool)), 64)
        return owners[row], 60 * minutes[row] + second

    (owner, starts_s), (_, lasts_s) = where(bits & ~(bits << 1)), where(bits & ~(bits >> 1))
    opens = np.ones(len(owner), bool)
    opens[1:] = (np.diff(owner) != 0) | (starts_s[1:] - lasts_s[:-1] - 1 > longest_break_s)
    found = np.c_[owner[opens], starts_s[opens], lasts_s[np.roll(opens, -1)] + 1]
    return found[found[:, 2] - found[:, 1] >= shortest_s]
