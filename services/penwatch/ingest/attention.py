"""Which frames of a second the detector must see, judged by how the animals' pictures change."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, intersection, sizes
from penwatch.ingest.detector import Detections

# Between two looks, an animal's picture may change by this many times its contrast. One that
# touches another gets less, as that is where fights begin and identities are lost.
MOST_CHANGE_ALONE, MOST_CHANGE_TOUCHING, TOUCHING_SHARE = 2.8, 1.4, 0.05
# A runner is in its last box for only a frame or two, so its change comes all at once.
MOST_CHANGE_AT_ONCE = 1.1
ANIMAL_SCORE = 0.3
NOISE_LEVELS = 3


def attended(
    thumbnails: Sequence[NDArray[np.uint8]],
    source_size: tuple[int, int],
    detect: Callable[[int], Detections],
) -> dict[int, Detections]:
    """By place in `thumbnails`, whose first is of the look before.

    The last frame is always looked at. The time up to a look is halved by another for as long as
    the look shows a fight, or an animal changed much in it. Measuring that inside each box, and
    against the box's own contrast, treats near and far, and day and night, alike.
    """
    squares = [cv2.integral2(cv2.absdiff(a, b))[1] for a, b in pairwise(thumbnails)]
    steps = np.array(squares, float)
    scale = np.divide(thumbnails[0].shape[::-1] * 2, source_size * 2)
    found, spans = {len(steps): detect(len(steps))}, [(0, len(steps))]
    while spans:
        after, at = spans.pop()
        seen, middle = found[at], (after + at + 1) // 2
        if middle == at:
            continue
        boxes = seen.boxes[seen.scores > ANIMAL_SCORE] * scale
        touching = intersection(boxes, boxes).sum(1) > (1 + TOUCHING_SHARE) * sizes(boxes).prod(1)
        most = np.where(touching, MOST_CHANGE_TOUCHING, MOST_CHANGE_ALONE)
        changes = _changes(steps[after:at], thumbnails[at], boxes)
        fast = changes.max(initial=0) > MOST_CHANGE_AT_ONCE
        if fast or len(seen.fight_boxes) or (changes.sum(0) > most).any():
            found[middle] = detect(middle)
            spans += [(after, middle), (middle, at)]
    return dict(sorted(found.items()))


def _changes(steps: Floats, thumbnail: NDArray[np.uint8], boxes: Floats) -> Floats:
    """(steps, boxes): root mean squares. `steps` are integral images of squared differences."""
    cells = np.rint(boxes + [-1, -1, 1, 1]).astype(int).clip(0, thumbnail.shape[::-1] * 2)
    left, top, right, bottom = cells.T
    sums = np.concatenate([cv2.integral2(thumbnail), steps])
    inside = sums[:, bottom, right] - sums[:, top, right] - sums[:, bottom, left]
    means = (inside + sums[:, top, left]) / np.maximum((right - left) * (bottom - top), 1)
    return np.sqrt(means[2:] / (means[1] - means[0] ** 2 + NOISE_LEVELS**2))
