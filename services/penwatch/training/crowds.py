"""Crowded scenes pasted together from real cut-outs, which the real pictures hardly show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.training.corpus import Example
from penwatch.training.cutouts import MARGIN

WIDTH, HEIGHT = 576, 448
LEAST_VISIBLE, READABLE = 0.22, 0.7


@dataclass(frozen=True)
class Cutout:
    pixels: NDArray[np.uint8]
    mask: NDArray[np.bool_]
    activity: NDArray[np.float32]

    @cached_property
    def size_px(self) -> float:
        return float(np.sqrt(np.prod(self.pixels.shape[:2]))) / (1 + 2 * MARGIN)

    @cached_property
    def brightness(self) -> float:
        height, width = self.pixels.shape[:2]
        return float(np.median(self.pixels[height // 3 : -height // 3, width // 3 : -width // 3]))


def paste_crowd(
    cutouts: Sequence[Cutout],
    chances: NDArray[np.float64],
    backgrounds: Sequence[NDArray[np.uint8]],
    rng: np.random.Generator,
) -> Example:
    """From a few scattered animals to a packed pen, the nearer ones larger and in front."""
    canvas = cv2.resize(backgrounds[rng.choice(len(backgrounds))], (WIDTH, HEIGHT))
    owner = np.full((HEIGHT, WIDTH), -1, np.int16)
    typical_px = np.exp(rng.uniform(np.log(28), np.log(230)))
    packing = rng.choice([0.25, 0.9, 2.0, 2.0])
    count = int(np.clip(packing * WIDTH * HEIGHT / typical_px**2, 2, 45))
    spread = min(1, np.sqrt(count * typical_px**2 / (packing * WIDTH * HEIGHT)))
    places = 0.5 + rng.uniform(-0.5, 0.5, (count, 2)) * spread
    slope = rng.uniform(0, 1.1)
    tilt_degrees = rng.choice([8, 25, 90], p=[0.55, 0.33, 0.12])
    # A real flock is of one colour, and near animals are sharp.
    sizes_px, brightness = np.array([(c.size_px, c.brightness) for c in cutouts]).T
    alike = np.exp(-(((brightness - rng.choice(brightness)) / 35) ** 2))
    weights = chances * alike * np.minimum(sizes_px / typical_px, 1) ** 3
    chosen = [cutouts[i] for i in rng.choice(len(cutouts), count, p=weights / weights.sum())]
    areas = np.zeros(count)
    for index, (cutout, place) in enumerate(
        zip(chosen, places[places[:, 1].argsort()], strict=True)
    ):
        size_px = typical_px * (1 + slope * (place[1] - 0.5)) * rng.uniform(0.85, 1.15)
        pixels, alpha = _transformed(cutout, size_px, rng.normal(0, tilt_degrees), rng)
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
        areas[index] = np.count_nonzero(alpha > 0.5) or 1

    rectangles = np.array(
        [cv2.boundingRect((owner == i).view(np.uint8)) for i in range(count)], np.float32
    )
    boxes = np.c_[rectangles[:, :2], rectangles[:, :2] + rectangles[:, 2:]]
    visible = np.bincount(owner.ravel() + 1, minlength=count + 1)[1:] / areas
    readable = (visible > READABLE) & (tilt_degrees < 45)
    activities = np.stack([cutout.activity for cutout in chosen]) * readable[:, None]
    sure = visible >= LEAST_VISIBLE
    return Example(
        "crowd", np.asarray(canvas, np.uint8), boxes[sure], activities[sure], boxes[~sure], None
    )


def _transformed(
    cutout: Cutout, size_px: float, tilt_degrees: float, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The cut-out scaled, tilted and perhaps mirrored in a square, and its soft-edged opacity."""
    scale = size_px / cutout.size_px
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    pixels = cv2.resize(cutout.pixels, None, fx=scale, fy=scale, interpolation=method)
    height, width = pixels.shape[:2]
    alpha = cv2.blur(cv2.resize(cutout.mask.astype(np.float32), (width, height)), (2, 2))
    side = int(1.1 * max(width, height))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), tilt_degrees, 1)
    matrix[:, 2] += (side - width) / 2, (side - height) / 2
    layers = cv2.warpAffine(np.dstack([pixels, alpha]), matrix, (side, side))[
        :, :: rng.choice([-1, 1])
    ]
    layers = layers.astype(np.float32)
    return np.minimum(layers[..., :3] * np.float32(rng.uniform(0.8, 1.1)), 255), layers[..., 3]
