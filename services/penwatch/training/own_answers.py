"""Filling the gaps in a picture's labels with a model's own answers."""

from dataclasses import replace

import numpy as np

from penwatch.boxes import overlap
from penwatch.ingest.detector import TRACKING_MIN_SCORE, Detector
from penwatch.training.example import Example

# Above what a weak box can be lifted to by its neighbours.
SURE_SCORE, SURE_ACTIVITY = 0.56, 0.7


def with_own_answers(example: Example, detector: Detector) -> Example:
    """Where animals or their activities were not labelled, the model's sure answers stand in."""
    if example.labels_animals and example.activities.any(1).all():
        return example
    found = detector.detect_picture(example.pixels, TRACKING_MIN_SCORE)
    sure, boxes = found.scores >= SURE_SCORE, found.boxes.astype(np.float32)
    answers = found.activities * (found.activities.max(1, keepdims=True) >= SURE_ACTIVITY)
    answers = answers[sure].astype(np.float32)
    if not example.labels_animals:
        return replace(example, boxes=boxes[sure], activities=answers, doubtful=boxes[~sure])
    if not sure.any():
        return example
    fits = overlap(example.boxes, boxes[sure])
    stands_in = (fits.max(1) >= 0.6) & ~example.activities.any(1)
    activities = np.where(stands_in[:, None], answers[fits.argmax(1)], example.activities)
    return replace(example, activities=activities)
