"""Whether two looks at a pen leave doubt about what happened between them.

Overlap, body lengths and contrast are all relative, so near and far, and day and night, are alike.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, body_lengths_apart, overlap
from penwatch.ingest.view import has_moved

# Weak boxes count too, as animals in a crowd or in a fight often have no better.
FAINT_SCORE, ANIMAL_SCORE = 0.2, 0.3
# An animal is easily followed while its two boxes overlap this much, and this much more than either
# does with another animal's.
LEAST_OVERLAP, LEAST_LEAD = 0.3, 0.2
CLOSE_BODY_LENGTHS, LYING_CHANCE = 2, 0.7
# Changes of a box's picture, as shares of its contrast. Below the first, only the box flickered.
STIRRED, LUNGED, NOISE_LEVELS = 0.3, 0.65, 3


@dataclass(frozen=True)
class Sight:
    thumbnail: NDArray[np.uint8]
    boxes: Floats  # (n, 4), in the thumbnail's pixels
    scores: Floats
    lying: Floats  # (n,) probabilities


def view_moved(before: Sight, after: Sight) -> bool:
    return has_moved(before.thumbnail, after.thumbnail, np.concatenate([before.boxes, after.boxes]))


def hard_to_follow(before: Sight, after: Sight) -> bool:
    """Whether an animal that stirred has no clear counterpart in the other look."""
    first, second = (each.scores > FAINT_SCORE for each in (before, after))
    boxes = np.concatenate([before.boxes[first], after.boxes[second]])
    scores = np.concatenate([before.scores[first], after.scores[second]])
    # Two empty rows and columns give every box a best and a second-best partner.
    shared = np.zeros((first.sum() + 2, second.sum() + 2))
    shared[:-2, :-2] = overlap(before.boxes[first], after.boxes[second])
    rival, best = np.concatenate([np.sort(side)[:-2, -2:] for side in (shared, shared.T)]).T
    unclear = (scores > ANIMAL_SCORE) & ((best < LEAST_OVERLAP) | (best - rival < LEAST_LEAD))
    return bool(
        unclear.any()
        and _changes(before.thumbnail, after.thumbnail, boxes[unclear]).max() > STIRRED
    )


def may_be_butting(before: Sight, between: Callable[[], NDArray[np.uint8]], after: Sight) -> bool:
    """Rams charge and back off about once a second, so two looks can find them in the same places.

    The thumbnail `between` may have to be decoded, and is asked for only if neighbours stirred.
    """
    boxes = after.boxes[(after.scores > FAINT_SCORE) & (after.lying < LYING_CHANCE)]
    boxes = boxes[(body_lengths_apart(boxes, boxes) < CLOSE_BODY_LENGTHS).sum(1) > 1]
    return bool(
        len(boxes)
        and _changes(before.thumbnail, after.thumbnail, boxes).max() > STIRRED
        and _changes(between(), after.thumbnail, boxes).max() > LUNGED
    )


def _changes(before: NDArray[np.uint8], after: NDArray[np.uint8], boxes: Floats) -> Floats:
    """Inside each box, the root mean square of the difference, over the contrast."""
    cells = np.rint(boxes + [-1, -1, 1, 1]).astype(int).clip(0, after.shape[::-1] * 2)
    left, top, right, bottom = cells.T
    sums = np.array([*cv2.integral2(after), cv2.integral2(cv2.absdiff(before, after))[1]])
    inside = sums[:, bottom, right] - sums[:, top, right] - sums[:, bottom, left]
    means = (inside + sums[:, top, left]) / np.maximum((right - left) * (bottom - top), 1)
    return np.asarray(np.sqrt(means[2] / (means[1] - means[0] ** 2 + NOISE_LEVELS**2)))
