"""Precision, recall and average precision of one class, by COCO's rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, intersection, overlap, sizes

IOUS = np.linspace(0.5, 0.95, 10)
MOST_DETECTIONS = 100
FALSE, TRUE, IGNORED = 0, 1, -1


@dataclass(frozen=True)
class Matches:
    """One picture's detections of one class, and how many of that class it really has."""

    scores: Floats  # (n,)
    outcomes: NDArray[np.int64]  # (IOUS, n)
    truths: int


def match(boxes: Floats, scores: Floats, truths: Floats, regions: Floats) -> Matches:
    """Best first, each box claims the free truth that it overlaps most.

    A box that claims none is ignored if it lies inside one of `regions`, as with COCO's crowds.
    """
    order = np.argsort(-scores, kind="stable")[:MOST_DETECTIONS]
    boxes = boxes[order]
    inside = intersection(boxes, regions).max(1, initial=0) / sizes(boxes).prod(1)
    outcomes = np.where(inside >= IOUS[:, None], IGNORED, FALSE)
    outcomes[claims(boxes, truths, IOUS) >= 0] = TRUE
    return Matches(scores[order], outcomes, len(truths))


def claims(boxes: Floats, truths: Floats, ious: Floats) -> NDArray[np.int64]:
    """(ious, boxes): the truth that each box claims, or -1. The boxes are best first."""
    fits, claimed = overlap(boxes, truths), np.full((len(ious), len(boxes)), -1)
    free = np.ones((len(ious), len(truths)), bool)
    for box in np.flatnonzero(fits.max(1, initial=0) >= ious.min()):
        open_fits = fits[box] * free
        hit = open_fits.max(1) >= ious
        claimed[hit, box] = best = open_fits.argmax(1)[hit]
        free[hit, best] = False
    return claimed


class Curve:
    """Precision and recall as the threshold falls past each detection, at each of IOUS."""

    def __init__(self, pictures: Sequence[Matches]) -> None:
        scores = np.concatenate([picture.scores for picture in pictures])
        order = np.argsort(-scores, kind="stable")
        outcomes = np.concatenate([picture.outcomes for picture in pictures], axis=1)[:, order]
        self.truths, self._scores = sum(picture.truths for picture in pictures), scores[order]
        # The leading column stands for a threshold that nothing reaches.
        self._true, self._false = (
            np.pad((outcomes == kind).cumsum(1), ((0, 0), (1, 0))) for kind in (TRUE, FALSE)
        )

    def counts_at(self, min_score: float) -> tuple[int, int]:
        """True and false detections, at an IoU of 0.5."""
        kept = np.count_nonzero(self._scores >= min_score)
        return int(self._true[0, kept]), int(self._false[0, kept])

    def interpolated(self, points: int) -> Floats:
        """(IOUS, points): the best precision at or beyond each of some evenly spaced recalls."""
        recall = self._true / max(self.truths, 1)
        precision = self._true / np.maximum(self._true + self._false, 1)
        best = np.pad(np.maximum.accumulate(precision[:, ::-1], 1)[:, ::-1], ((0, 0), (0, 1)))
        levels = np.linspace(0, 1, points)
        return np.stack([b[r.searchsorted(levels)] for b, r in zip(best, recall, strict=True)])

    def scores_at(self, min_score: float) -> tuple[float, float, float]:
        """Precision, recall and F1."""
        true, false = self.counts_at(min_score)
        return (
            true / max(true + false, 1),
            true / max(self.truths, 1),
            2 * true / max(true + false + self.truths, 1),
        )
