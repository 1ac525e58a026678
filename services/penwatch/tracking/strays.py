"""A track that a person or a dog has led away from its sheep."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, body_lengths, intersection, sizes

RECENT_S, USUAL_S = 0.3, 10
FAINT_SHARE, FAINT_SCORE = 0.85, 0.62
MOST_COVERED = 0.4
MOVING_BODY_LENGTHS_PER_S = 0.15


def remembered(old: Floats, scores: Floats, elapsed_s: float) -> Floats:
    """(n, 2): each track's recent score and its usual one."""
    return old - np.expm1(-elapsed_s / np.array([RECENT_S, USUAL_S])) * (scores[:, None] - old)


def astray(tracks: NDArray[Any], scores: Floats) -> NDArray[np.bool_]:
    """On the move and much fainter than usual, with no neighbour in the way to explain it."""
    recent, usual = tracks["scores"].T
    faint = (recent < FAINT_SHARE * usual) & (scores < FAINT_SCORE)
    if not faint.any():
        return faint
    boxes = tracks["box"]
    covered = intersection(boxes, boxes).sum(1) / np.maximum(sizes(boxes).prod(1), 1e-9) - 1
    pace = np.hypot(*tracks["velocity"].T) / body_lengths(boxes)
    return faint & (covered < MOST_COVERED) & (pace > MOVING_BODY_LENGTHS_PER_S)
