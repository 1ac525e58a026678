"""The cheapest one-to-one pairing."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from penwatch.boxes import Floats


def match(costs: Floats, most: float) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Rows and their columns. Leaving a pair unmade costs `most`, so no dearer pair is made."""
    rows, columns = linear_sum_assignment(np.minimum(costs, most))
    made = costs[rows, columns] < most
    return rows[made], columns[made]
