"""The cheapest one-to-one pairing, and how sure each pair is."""

import numpy as np
from lap import lapjv
from numpy.typing import NDArray

from penwatch.boxes import Floats


def match(costs: Floats, most: float) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Rows and their columns. Leaving a pair unmade costs `most`, so no dearer pair is made."""
    if not costs.size:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    partners, _ = lapjv(np.minimum(costs, most), extend_cost=True, return_cost=False)
    rows = np.flatnonzero(partners >= 0)
    columns = partners[rows].astype(np.int64)
    made = costs[rows, columns] < most
    return rows[made], columns[made]


def match_confidences(
    costs: Floats, rows: NDArray[np.int64], columns: NDArray[np.int64], rivals: NDArray[np.bool_]
) -> Floats:
    """For each match, its share of the likelihood beside every pairing that is one step away.

    Costs are negative log-likelihoods. A rival row with a column of its own must trade that for
    this one, and a rival with none simply takes it.
    """
    chosen = costs[rows, columns]
    extra = costs[:, columns] - chosen
    extra[rows] += costs[np.ix_(rows, columns)].T - chosen[:, None]
    extra[rows, np.arange(len(rows))] = np.inf
    return np.asarray(1 / (1 + np.exp(-np.maximum(extra[rivals], -20)).sum(0)))
