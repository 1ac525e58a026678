"""Sheets of crops to label next. Lying and eating are rare, so they are sought out."""

import csv
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.activity import EATING, LYING
from penwatch.training.starter.activity_labels import CROP_PX, BoxKey, label_chances
from penwatch.video.pictures import encode_jpeg

SHEET_COLUMNS, SHEET_ROWS = 10, 8


def write_sheets(
    crops: dict[BoxKey, NDArray[np.uint8]],
    features: dict[BoxKey, NDArray[np.float32]],
    labels: dict[BoxKey, int],
    folder: Path,
) -> None:
    """Four sheets of unlabelled crops, each with label rows in its order, to fill in and append."""
    keys, chances = list(features), label_chances(features, labels)
    interests = {
        "lying": chances[:, LYING],
        "eating": chances[:, EATING],
        "doubtful": 1 - chances.max(1),
        "random": np.random.default_rng(len(labels)).random(len(keys)),
    }
    taken = set(labels)
    for name, interest in interests.items():
        chosen = [keys[i] for i in np.argsort(-interest) if keys[i] not in taken][
            : SHEET_COLUMNS * SHEET_ROWS
        ]
        taken.update(chosen)
        (folder / f"{name}.jpg").write_bytes(
            encode_jpeg(contact_sheet([crops[key] for key in chosen]))
        )
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows((*key, "") for key in chosen)


def contact_sheet(crops: Sequence[NDArray[np.uint8]]) -> NDArray[np.uint8]:
    """Up to 80 crops, numbered in reading order."""
    sheet = np.zeros((SHEET_ROWS * CROP_PX, SHEET_COLUMNS * CROP_PX, 3), np.uint8)
    for number, crop in enumerate(crops):
        top, left = (CROP_PX * n for n in divmod(number, SHEET_COLUMNS))
        sheet[top : top + CROP_PX - 2, left : left + CROP_PX - 2] = crop[1:-1, 1:-1]
        cv2.rectangle(sheet, (left, top), (left + 24, top + 16), (0, 0, 0), cv2.FILLED)
        cv2.putText(sheet, str(number), (left + 2, top + 13), 0, 0.5, (255, 255, 0))
    return sheet
