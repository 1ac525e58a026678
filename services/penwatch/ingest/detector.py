"""From a picture to one box for each animal."""

import time
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, overlap, sizes
from penwatch.errors import PenwatchError
from penwatch.frames import MOST_ANIMALS
from penwatch.inference.model import SIZE_STEP_PX, Model
from penwatch.ingest.crowding import lifted_scores
from penwatch.video.pictures import scaled

# Enlarging helps with thumbnails only; beyond that it blurs animals that were large enough.
MOST_ENLARGEMENT, ENLARGE_UP_TO_PX = 2, 384
# A weak box cannot start a track, but it can keep one going while the animal is half hidden.
TRACKING_MIN_SCORE = 0.15
LIFTED_FROM_SCORE = 0.1
VOTING_IOU = 0.7
PADDING_GREY = 114


@dataclass(frozen=True)
class Detections:
    boxes: Floats  # (n, 4), best first
    scores: Floats  # (n,)
    activities: Floats  # (n, 3), zeros from a model that tells none
    fight_boxes: Floats  # (k, 4)
    fight_scores: Floats  # (k,)
    inference_ms: float


class Detector:
    """A model with a fixed input size gets a padded picture if its settings say `letterbox`."""

    def __init__(self, model: Model) -> None:
        self.manifest = manifest = model.manifest
        if "animals" not in manifest.outputs:
            raise PenwatchError(f"{manifest.name} is not a detector")
        self._model = model
        height, width, _ = manifest.input_shape
        self._fixed_size = (width, height) if width > 0 else None

    def input_size(self, width: float, height: float) -> tuple[int, int]:
        """The size to scale a picture to."""
        if self._fixed_size is None:
            return working_size(width, height, self.manifest.settings["long_side_px"])
        if not self.manifest.settings["letterbox"]:
            return self._fixed_size
        scale = min(self._fixed_size[0] / width, self._fixed_size[1] / height)
        return max(1, round(width * scale)), max(1, round(height * scale))

    def detect_picture(
        self, pixels: NDArray[np.uint8], min_score: float, min_fight_score: float | None = None
    ) -> Detections:
        """RGB of any size. In a still picture, weak boxes gain from sure neighbours.

        In a video they do not: the tracker has time to go by, and would follow a phantom between
        two animals for as long as they stand still.
        """
        height, width = pixels.shape[:2]
        pixels = scaled(pixels, self.input_size(width, height))
        found = self.detect(
            pixels, (width, height), min(min_score, LIFTED_FROM_SCORE), min_fight_score
        )
        scores, liftable = found.scores.copy(), found.scores >= LIFTED_FROM_SCORE
        gain = self.manifest.settings.get("crowd_gain", 0)
        scores[liftable] = lifted_scores(found.boxes[liftable], scores[liftable], gain)
        kept = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= min_score)]
        return replace(
            found, boxes=found.boxes[kept], scores=scores[kept], activities=found.activities[kept]
        )

    def detect(
        self,
        pixels: NDArray[np.uint8],
        source_size: tuple[int, int],
        min_score: float,
        min_fight_score: float | None = None,
    ) -> Detections:
        """RGB at `input_size`. The boxes come back in the pixels of `source_size`."""
        settings, limits = self.manifest.settings, np.array(pixels.shape[1::-1] * 2)
        started = time.perf_counter()
        outputs = self._model.infer(self.padded(pixels)[None])
        inference_ms = 1000 * (time.perf_counter() - started)
        animals = merge_cells(outputs["animals"][0], limits, min_score, settings["merge_iou"])
        fight_cells = outputs["fights"][0] if "fights" in outputs else np.zeros((5, 0))
        fights = merge_cells(
            fight_cells, limits, min_fight_score or settings["min_fight_score"], 0.3
        )
        scale = np.array(source_size * 2) / limits
        return Detections(
            animals[:, :4] * scale,
            animals[:, 4],
            animals[:, 5:],
            fights[:, :4] * scale,
            fights[:, 4],
            inference_ms,
        )

    def padded(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        if self._fixed_size is None:
            return pixels
        right, below = np.subtract(self._fixed_size, pixels.shape[1::-1]).tolist()
        return np.pad(pixels, ((0, below), (0, right), (0, 0)), constant_values=PADDING_GREY)


def working_size(width: float, height: float, long_side_px: float) -> tuple[int, int]:
    """For a network that takes any multiple of 32: stretched by a few per cent, and not padded."""
    longest = max(width, height)
    wanted = min(max(longest, ENLARGE_UP_TO_PX), long_side_px)
    scale = min(wanted / longest, MOST_ENLARGEMENT)
    columns, rows = (max(1, round(side * scale / SIZE_STEP_PX)) for side in (width, height))
    return columns * SIZE_STEP_PX, rows * SIZE_STEP_PX


def merge_cells(cells: Floats, limits: NDArray[np.int64], min_score: float, iou: float) -> Floats:
    """One row for each object, from (box, score, more...) by cells.

    After non-maximum suppression, the cells that agree with a kept box vote on all but its score,
    which steadies boxes from one frame to the next.
    """
    rows = cells[:, cells[4] >= min(min_score, TRACKING_MIN_SCORE)].T.astype(float)
    if not len(rows):
        return rows
    rows[:, :4] = np.clip(rows[:, :4], 0, limits)
    rows = rows[sizes(rows).min(1) >= 1]
    rectangles = np.concatenate([rows[:, :2], sizes(rows)], axis=1)
    order = cv2.dnn.NMSBoxes(rectangles, rows[:, 4], min_score, iou)  # type: ignore[arg-type]
    kept = rows[np.asarray(order, int)[:MOST_ANIMALS]]
    votes = (overlap(kept, rows) >= VOTING_IOU) * rows[:, 4] ** 2
    merged = np.einsum("kc,cf->kf", votes, rows) / votes.sum(1, keepdims=True)
    merged[:, 4] = kept[:, 4]
    return np.asarray(merged)
