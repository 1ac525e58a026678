"""Activities for real pictures: contact sheets to label, and spreading those labels to all boxes.

A label file has the columns `picture,box,activity`. Besides the three activities, a box can be
`unclear` (a head alone, a hidden body). Spreading fits a linear classifier on DINOv2 features.
"""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from penwatch.activity import ACTIVITIES
from penwatch.training.corpus import Example
from penwatch.training.dino import dino_tokens

LABELS = (*ACTIVITIES, "unclear")
CROP_PX = 140
SMALLEST_BOX_PX = 18
SURE_PROBABILITY = 0.7
SHEET_COLUMNS, SHEET_ROWS = 10, 8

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


def embed(crops: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
    """For each crop, DINOv2's class token and the means of its upper and of its lower patches."""
    return np.stack(
        [
            np.concatenate([tokens[0], *(half.mean(0) for half in np.split(tokens[1:], 2))])
            for tokens in dino_tokens(crops)
        ]
    )


def contact_sheet(crops: Sequence[NDArray[np.uint8]]) -> NDArray[np.uint8]:
    """Up to 80 crops, numbered in reading order."""
    sheet = np.zeros((SHEET_ROWS * CROP_PX, SHEET_COLUMNS * CROP_PX, 3), np.uint8)
    for number, crop in enumerate(crops):
        top, left = (CROP_PX * n for n in divmod(number, SHEET_COLUMNS))
        sheet[top : top + CROP_PX - 2, left : left + CROP_PX - 2] = crop[1:-1, 1:-1]
        cv2.rectangle(sheet, (left, top), (left + 24, top + 16), (0, 0, 0), cv2.FILLED)
        cv2.putText(sheet, str(number), (left + 2, top + 13), 0, 0.5, (255, 255, 0))
    return sheet


def read_labels(path: Path) -> dict[BoxKey, int]:
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return {(row["picture"], int(row["box"])): LABELS.index(row["activity"]) for row in rows}


def fit_classifier(features: NDArray[np.float32], labels: Sequence[int]) -> Pipeline:
    regression = LogisticRegression(C=0.01, class_weight="balanced", max_iter=500)
    return make_pipeline(StandardScaler(), regression).fit(features, labels)


def spread_labels(
    examples: Sequence[Example],
    features: dict[BoxKey, NDArray[np.float32]],
    labels: dict[BoxKey, int],
) -> list[Example]:
    """Give each box its own label, else the classifier's when that is sure, else none.

    Only the labels of boxes that have features teach the classifier.
    """
    teaching = [key for key in labels if key in features]
    classifier = fit_classifier(
        np.stack([features[key] for key in teaching]), [labels[key] for key in teaching]
    )
    keys = list(features)
    probabilities = classifier.predict_proba(np.stack([features[key] for key in keys]))
    sure = probabilities.max(axis=1) >= SURE_PROBABILITY
    spread = {
        key: int(p.argmax()) for key, p, ok in zip(keys, probabilities, sure, strict=True) if ok
    }
    known = spread | labels
    one_hot = np.eye(len(LABELS), len(ACTIVITIES), dtype=np.float32)
    unclear = LABELS.index("unclear")
    return [
        replace(
            e, activities=one_hot[[known.get((e.name, i), unclear) for i in range(len(e.boxes))]]
        )
        for e in examples
    ]
