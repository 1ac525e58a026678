"""The labels that a person starts from."""

from typing import TYPE_CHECKING

import numpy as np

from penwatch.activity import ACTIVITIES
from penwatch.ingest.detector import Detector
from penwatch.training.classes import SHEEP
from penwatch.training.example import NO_BOXES, Example
from penwatch.training.labelling.frames import Considered
from penwatch.training.own_answers import with_own_answers
from penwatch.video.pictures import decode_picture

if TYPE_CHECKING:
    from penwatch.training.labelling.hub import HubDetector

HUB_MIN_SCORE = 0.7


def first_labels(
    frame: Considered, detector: Detector, hub: "HubDetector | None", min_score: float | None
) -> Example:
    """A hub's detector gives the boxes, and ours adds the activities that it is sure of."""
    pixels = decode_picture(frame.jpeg, frame.name)
    if hub:
        boxes, kinds = hub.detect(pixels, min_score or HUB_MIN_SCORE)
        activities = np.eye(SHEEP + 1, len(ACTIVITIES), dtype=np.float32)[kinds]
        return with_own_answers(
            Example(frame.name, pixels, boxes, activities, NO_BOXES, None), detector
        )
    found = detector.detect_picture(pixels, min_score or detector.manifest.settings["min_score"])
    boxes, activities, fights = (
        table.astype(np.float32) for table in (found.boxes, found.activities, found.fight_boxes)
    )
    return Example(frame.name, pixels, boxes, activities, NO_BOXES, fights)
