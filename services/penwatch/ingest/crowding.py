"""Believing a weak box more when it stands among sure ones.

A score says how well the box is expected to fit, so a half-hidden animal scores low however plain
it is that something woolly is there. On its own, a box as weak is as likely a rock or a calf.
"""

import numpy as np

from penwatch.boxes import Floats, intersection, sizes

SURE_SCORE = 0.4
# Two sure neighbours are as good as more.
FULL_SUPPORT = 1.2
NEAR_SHARE, NESTED_SHARE = 0.1, 0.8
# Lifted boxes stay below those that are good on their own, in their old order.
CEILING, CEILING_SLOPE = 0.5, 0.1


def lifted_scores(boxes: Floats, scores: Floats, gain: float) -> Floats:
    """A box's odds grow up to 1 + `gain` times, less by the share that stronger boxes explain."""
    extents = sizes(boxes)
    areas, shared = extents.prod(1), intersection(boxes, boxes)
    near = intersection(boxes + NEAR_SHARE * np.c_[-extents, extents], boxes) > 0
    apart = shared <= NESTED_SHARE * np.minimum(areas[:, None], areas)
    unexplained = 1 - np.minimum((shared * (scores > scores[:, None])).sum(1) / areas, 1)
    lifted = scores
    # In the second round, the first round's boxes vouch for the row behind them.
    for _ in range(2):
        support = np.minimum((near & apart) @ (lifted * (lifted >= SURE_SCORE)) / FULL_SUPPORT, 1)
        favour = scores * (1 + gain * support * unexplained)
        ceiling = CEILING + CEILING_SLOPE * scores
        lifted = np.maximum(scores, np.minimum(favour / (favour + 1 - scores), ceiling))
    return lifted
