"""The people and other animals in the sheep-free pictures, which are what gets taken for sheep."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from penwatch.training.example import NO_BOXES, Example

TEACHER = "facebook/detr-resnet-50"
LOOKALIKES = ("person", "cow", "horse", "dog", "cat", "bear", "bird", "elephant", "teddy bear")
SURE_SCORE, SMALLEST_PX, TEACHER_PX = 0.9, 40, 416
MARGIN = 0.25


def box_others(sheep_free: Sequence[Example]) -> list[Example]:
    """The pictures that have any, with them as its boxes."""
    from penwatch.training.classes import SHEEP
    from penwatch.training.labelling.hub import HubDetector

    teacher, boxed = HubDetector(TEACHER, dict.fromkeys(LOOKALIKES, SHEEP), TEACHER_PX), []
    for example in sheep_free:
        boxes = np.clip(teacher.detect(example.pixels, SURE_SCORE)[0], 0, example.size * 2)
        boxes = boxes[np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(1)) >= SMALLEST_PX]
        if len(boxes):
            unknown = np.zeros((len(boxes), 3), np.float32)
            boxed.append(replace(example, boxes=boxes.astype(np.float32), activities=unknown))
    return boxed


def close_up(example: Example, index: int) -> Example:
    """One of them framed as a sheep would be, with nothing to find."""
    box = example.boxes[index]
    margin = MARGIN * (box[2:] - box[:2])
    left, top, right, bottom = np.maximum(box + np.r_[-margin, margin], 0).astype(int)
    pixels = example.pixels[top:bottom, left:right].copy()
    return Example(example.name, pixels, NO_BOXES, np.zeros((0, 3), np.float32), NO_BOXES, NO_BOXES)
