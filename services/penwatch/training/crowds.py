"""Crowded scenes pasted together from real cut-outs, which the real pictures hardly show."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.training.corpus import Example

WIDTH, HEIGHT = 480, 384
LEAST_VISIBLE, READABLE = 0.22, 0.7


@dataclass(frozen=True)
class Cutout:
    pixels: NDArray[np.uint8]
    mask: NDArray[np.bool_]
    activity: NDArray[np.float32]


def paste_crowd(
    cutouts: Sequence[Cutout],
    chances: NDArray[np.float64],
    backgrounds: Sequence[NDArray[np.uint8]],
    rng: np.random.Generator,
) -> Example:
    """From a few scattered animals to a packed pen, the nearer ones larger and in front."""
    canvas = cv2.resize(backgrounds[rng.integers(len(backgrounds))], (WIDTH, HEIGHT))
    owner = np.full((HEIGHT, WIDTH), -1, np.int16)
    typical_px = np.exp(rng.uniform(np.log(30), np.log(170)))
    packing = rng.choice([0.25, 0.8, 1.8])
    count = int(np.clip(packing * WIDTH * HEIGHT / typical_px**2, 2, 45))
    spread = min(1, np.sqrt(count * typical_px**2 / (packing * WIDTH * HEIGHT)))
    places = 0.5 + rng.uniform(-0.5, 0.5, (count, 2)) * spread
    slope = rng.uniform(0, 1.1)
    chosen = [cutouts[index] for index in rng.choice(len(cutouts), count, p=chances)]
    areas = np.zeros(count)
    for index, (cutout, place) in enumerate(
        zip(chosen, places[places[:, 1].argsort()], strict=True)
    ):
        size_px = typical_px * (1 + slope * (place[1] - 0.5)) * rng.uniform(0.85, 1.15)
        pixels, alpha = _transformed(cutout, size_px, rng)
        corner = (place * (WIDTH, HEIGHT) - len(alpha) / 2).astype(int)
        near, far = np.maximum(corner, 0), np.minimum(corner + len(alpha), (WIDTH, HEIGHT))
        there = np.s_[near[1] : far[1], near[0] : far[0]]
        here = np.s_[
            near[1] - corner[1] : far[1] - corner[1], near[0] - corner[0] : far[0] - corner[0]
        ]
        shadow = cv2.blur(np.roll(alpha, int(0.04 * size_px), 0), (int(0.15 * size_px) + 1,) * 2)
        behind = (1 - alpha) * (1 - rng.uniform(0.1, 0.7) * shadow)
        canvas[there] = (
            canvas[there] * behind[here][..., None] + pixels[here] * alpha[here][..., None]
        )
        owner[there][alpha[here] > 0.5] = index
        areas[index] = max(np.count_nonzero(alpha > 0.5), 1)

    rectangles = np.array(
        [cv2.boundingRect((owner == i).view(np.uint8)) for i in range(count)], np.float32
    )
    boxes = np.c_[rectangles[:, :2], rectangles[:, :2] + rectangles[:, 2:]]
    visible = np.bincount(owner.ravel() + 1, minlength=count + 1)[1:] / areas
    activities = np.stack([cutout.activity for cutout in chosen]) * (visible > READABLE)[:, None]
    sure = visible >= LEAST_VISIBLE
    return Example(
        "crowd", np.asarray(canvas, np.uint8), boxes[sure], activities[sure], boxes[~sure], None
    )


def _transformed(
    cutout: Cutout, size_px: float, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The cut-out scaled, tilted and perhaps mirrored in a square, and its soft-edged opacity."""
    scale = 1.2 * size_px / np.sqrt(np.prod(cutout.pixels.shape[:2]))
    pixels = cv2.resize(cutout.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    height, width = pixels.shape[:2]
    alpha = cv2.blur(cv2.resize(cutout.mask.astype(np.float32), (width, height)), (2, 2))
    side = int(1.1 * max(width, height))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 11), 1)
    matrix[:, 2] += (side - width) / 2, (side - height) / 2
    layers = cv2.warpAffine(np.dstack([pixels, alpha]), matrix, (side, side))[
        :, :: rng.choice([-1, 1])
    ]
    layers = layers.astype(np.float32)
    return np.minimum(layers[..., :3] * np.float32(rng.uniform(0.8, 1.1)), 255), layers[..., 3]
