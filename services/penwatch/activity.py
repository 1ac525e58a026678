"""What an animal can be seen doing. The order is that of every activity axis and of the protos."""

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats

ACTIVITIES = ("standing", "lying", "eating")
STATES = (*ACTIVITIES, "unknown")
STANDING, LYING, EATING, UNKNOWN = range(4)


def main_states(activities: Floats) -> NDArray[np.intp]:
    """Indexes of STATES, from (n, 3) probabilities. What a row lacks of 1 counts for unknown."""
    return np.column_stack([activities, 1 - activities.sum(1)]).argmax(1)
