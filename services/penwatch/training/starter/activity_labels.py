"""Activities for real pictures: spreading the labels of some boxes to the rest.

A label file has the columns `picture,box,activity`. Besides the three activities, a box can be
`unclear` (a head alone, a hidden body). Spreading fits a linear classifier on DINOv2 features.
"""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from penwatch.activity import ACTIVITIES
from penwatch.inference.model import DETECTOR
from penwatch.inference.repository import SHIPPED_MODELS
from penwatch.training.example import Example
from penwatch.training.starter.dino import dino_tokens

LABELS = (*ACTIVITIES, "unclear")
CROP_PX = 140
SMALLEST_BOX_PX = 18
SURE_PROBABILITY = 0.7

BoxKey = tuple[str, int]


def cut_crops(examples: Iterable[Example]) -> dict[BoxKey, NDArray[np.uint8]]:
    """A square crop, not stretched, around each box that is large enough to judge."""
    crops = {}
    for example in examples:
        for index, box in enumerate(example.boxes):
            size = box[2:] - box[:2]
            if np.sqrt(size.prod()) < SMALLEST_BOX_PX:
                continue
            corner = np.maximum(box[:2] - 0.08 * size, 0).astype(int)
            far = np.ceil(box[2:] + 0.08 * size).astype(int)
            cut = example.pixels[corner[1] : far[1], corner[0] : far[0]]
            scale = CROP_PX / max(cut.shape[:2])
            method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
            scaled = cv2.resize(cut, None, fx=scale, fy=scale, interpolation=method)
            crop = np.full((CROP_PX, CROP_PX, 3), 114, np.uint8)
            top, left = (CROP_PX - np.array(scaled.shape[:2])) // 2
            crop[top : top + scaled.shape[0], left : left + scaled.shape[1]] = scaled
            crops[example.name, index] = crop
    return crops


def embed(crops: dict[BoxKey, NDArray[np.uint8]]) -> dict[BoxKey, NDArray[np.float32]]:
    """For each crop, DINOv2's class token and the means of its upper and of its lower patches."""
    return {
        key: np.concatenate([tokens[0], *(half.mean(0) for half in np.split(tokens[1:], 2))])
        for key, tokens in zip(crops, dino_tokens(list(crops.values())), strict=True)
    }


def read_labels() -> dict[BoxKey, int]:
    with (SHIPPED_MODELS / DETECTOR / "activity_labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return {(row["picture"], int(row["box"])): LABELS.index(row["activity"]) for row in rows}


def label_chances(
    features: dict[BoxKey, NDArray[np.float32]], labels: dict[BoxKey, int]
) -> NDArray[np.float64]:
    """(boxes, LABELS), learnt from those of the boxes that have a label."""
    teaching = [key for key in labels if key in features]
    classifier = make_pipeline(
        StandardScaler(), LogisticRegression(alpha=100, class_weight="balanced", max_iter=500)
    )
    classifier.fit([features[key] for key in teaching], [labels[key] for key in teaching])
    return classifier.predict_proba(list(features.values()))


def spread_labels(
    examples: Sequence[Example],
    features: dict[BoxKey, NDArray[np.float32]],
    labels: dict[BoxKey, int],
) -> list[Example]:
    """Give each box its own label, else the classifier's when that is sure, else none."""
    chances = zip(features, label_chances(features, labels), strict=True)
    spread = {key: int(row.argmax()) for key, row in chances if row.max() >= SURE_PROBABILITY}
    known = spread | labels
    one_hot = np.eye(len(LABELS), len(ACTIVITIES), dtype=np.float32)
    unclear = LABELS.index("unclear")
    return [
        replace(
            e, activities=one_hot[[known.get((e.name, i), unclear) for i in range(len(e.boxes))]]
        )
        for e in examples
    ]
