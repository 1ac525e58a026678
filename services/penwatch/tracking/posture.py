"""A track's activity, from the detector's answers and from how the track moves."""

import numpy as np

from penwatch.activity import EATING, LYING, STANDING
from penwatch.boxes import Floats

MEMORY_S = 0.6
WALKING_BODY_LENGTHS_PER_S = 0.3
# Detectors take lying for standing more often than the reverse, in photographs and in simulation.
LYING_ODDS = 1.6


def updated(believed: Floats, detected: Floats, pace: Floats, unseen_s: Floats) -> Floats:
    """(n, 3) probabilities. `pace` is in body lengths a second, and `unseen_s` is (n, 1)."""
    lying = detected[:, LYING, None]
    detected = detected / (1 + (LYING_ODDS - 1) * lying)
    detected[:, LYING] *= LYING_ODDS
    # From above, the three can look much alike, but nobody walks while lying or at the trough.
    walking = pace > WALKING_BODY_LENGTHS_PER_S
    detected[walking, STANDING] = detected[walking].sum(1)
    detected[walking, LYING] = detected[walking, EATING] = 0
    return believed - np.expm1(-unseen_s / MEMORY_S) * (detected - believed)
