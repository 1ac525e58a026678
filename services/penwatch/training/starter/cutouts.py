"""Outlines of real sheep, found from their boxes alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from penwatch.activity import STANDING
from penwatch.boxes import centres, overlap, sizes
from penwatch.training.example import Example
from penwatch.training.starter.activity_labels import BoxKey
from penwatch.training.starter.dino import PATCH_PX, dino_tokens

PATCHES = 16
MASK_PX = 128
MARGIN = 0.1
PROBE_PICTURES = 450


def surroundings(example: Example, index: int) -> NDArray[np.uint8]:
    """The box and a margin around it. A mask covers exactly this, stretched to a square."""
    box = example.boxes[index]
    size = np.rint((box[2:] - box[:2]) * (1 + 2 * MARGIN)).astype(int).tolist()
    centre = ((box[:2] + box[2:]) / 2).tolist()
    return np.asarray(cv2.getRectSubPix(example.pixels, size, centre), np.uint8)


def find_masks(
    examples: Sequence[Example], wanted: Callable[[Example], Iterable[int]]
) -> dict[BoxKey, NDArray[np.bool_]]:
    """Masks for the boxes that are `wanted`, where they come out well.

    A linear probe on DINOv2 patches gives a coarse map of each, and GrabCut sharpens it.
    """
    clean = [e for e in examples if len(e.boxes) and e.doubtful.size == 0]
    probe = _fit_probe(clean[:: 1 + len(clean) // PROBE_PICTURES])
    crops = {(e.name, i): surroundings(e, i) for e in examples for i in wanted(e)}
    masks = {
        key: _sharpen(crop, probe.predict_proba(patches)[:, 1].reshape(PATCHES, PATCHES))
        for (key, crop), patches in zip(crops.items(), _patches(crops.values()), strict=True)
    }
    return {key: mask for key, mask in masks.items() if _fills_its_box(mask)}


def _patches(pictures: Iterable[NDArray[np.uint8]]) -> Iterator[NDArray[np.float32]]:
    squares = [np.asarray(cv2.resize(p, (PATCHES * PATCH_PX,) * 2), np.uint8) for p in pictures]
    return (tokens[1:] for tokens in dino_tokens(squares))


def _fit_probe(examples: Sequence[Example]) -> LogisticRegression:
    """Most of what is well inside a box is sheep, and nothing outside every box is."""
    grid = (np.mgrid[:PATCHES, :PATCHES][::-1].reshape(2, -1, 1).transpose(1, 2, 0) + 0.5) / PATCHES
    lessons, answers = [], []
    for example, patches in zip(examples, _patches(e.pixels for e in examples), strict=True):
        offsets = grid * example.pixels.shape[1::-1] - centres(example.boxes)
        reach = np.abs(offsets / sizes(example.boxes)).max(2).min(1)
        telling = (reach < 0.33) | (reach > 0.52)
        lessons.append(patches[telling])
        answers.append(reach[telling] < 0.33)
    probe = LogisticRegression(alpha=500, max_iter=300)
    return probe.fit(np.concatenate(lessons), np.concatenate(answers))


def whole_sheep(example: Example) -> list[int]:
    """Those that stand clear of others, and show what they are doing."""
    boxes = example.boxes
    crowding = overlap(boxes, np.r_[boxes, example.doubtful]).sum(1) - 1
    # Standing sheep are plentiful, so only the sharper ones are worth cutting out.
    least_px = np.where(example.activities[:, STANDING] > 0, 90, 42)
    large = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(1)) >= least_px
    return np.flatnonzero(large & (crowding < 0.08) & example.activities.any(1)).tolist()


def _sharpen(crop: NDArray[np.uint8], chances: NDArray[np.float64]) -> NDArray[np.bool_]:
    chance = cv2.resize(chances, (MASK_PX, MASK_PX))
    grades = np.array([cv2.GC_BGD, cv2.GC_PR_BGD, cv2.GC_PR_FGD, cv2.GC_FGD], np.uint8)
    seeds = grades[np.digitize(chance, [0.05, 0.4, 0.992])]
    edge = int(MASK_PX * MARGIN * 0.7)
    seeds[:edge] = seeds[-edge:] = seeds[:, :edge] = seeds[:, -edge:] = cv2.GC_BGD
    seeds[MASK_PX // 2, MASK_PX // 2] = cv2.GC_PR_FGD
    square = cv2.resize(crop, (MASK_PX, MASK_PX), interpolation=cv2.INTER_AREA)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(square, seeds, (0, 0, 0, 0), *models, 1, cv2.GC_INIT_WITH_MASK)
    return np.asarray(cv2.medianBlur(seeds & 1, 3), bool)


def _fills_its_box(mask: NDArray[np.bool_]) -> bool:
    box_px = MASK_PX / (1 + 2 * MARGIN)
    extent = np.array(cv2.boundingRect(mask.view(np.uint8))[2:]) / box_px
    return bool(0.35 < mask.sum() / box_px**2 < 0.85 and (np.abs(extent - 1) < 0.17).all())
