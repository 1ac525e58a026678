"""Crowded scenes pasted together from real cut-outs, which the real pictures hardly show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats
from penwatch.training.example import Example
from penwatch.training.starter.cutouts import MARGIN

WIDTH, HEIGHT = 576, 448
LEAST_VISIBLE, READABLE = 0.17, 0.7
PAINTS = ((0.95, 0.3, 0.35), (0.3, 0.85, 0.55), (0.35, 0.5, 0.95), (1, 0.55, 0.8), (1, 0.6, 0.25))


@dataclass(frozen=True)
class Cutout:
    pixels: NDArray[np.uint8]
    mask: NDArray[np.bool_]
    activity: NDArray[np.float32]
    is_sheep: bool = True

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
    places, sizes_px = (_packed if rng.random() < 0.55 else _scattered)(rng)
    count, painted = len(places), rng.choice([0, 0, 0.5])
    tilt_degrees = rng.choice([8, 28, 90], p=[0.45, 0.43, 0.12])
    # A real flock is of one colour, and near animals are sharp.
    sharpness_px, brightness = np.array([(c.size_px, c.brightness) for c in cutouts]).T
    flock = np.array([cutout.is_sheep for cutout in cutouts])
    colour = rng.choice(brightness, p=chances * flock / (chances * flock).sum())
    alike = chances * np.exp(-(((brightness - colour) / 35) ** 2))
    visitors = rng.choice([0, 0.15]) if not flock.all() else 0
    chosen, areas = [], np.zeros(count)
    for index, (place, size_px) in enumerate(zip(places, sizes_px, strict=True)):
        weights = (chances * ~flock if rng.random() < visitors else alike * flock) * np.minimum(
            sharpness_px / size_px, 1
        ) ** 3
        chosen.append(cutout := cutouts[rng.choice(len(cutouts), p=weights / weights.sum())])
        pixels, alpha = _transformed(cutout, size_px, rng.normal(0, tilt_degrees), rng)
        if rng.random() < painted:
            pixels *= _paint(len(pixels), rng)
        corner = (place - len(alpha) / 2).astype(int)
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
    is_sheep = np.array([cutout.is_sheep for cutout in chosen])
    sure, hidden = is_sheep & (visible >= LEAST_VISIBLE), is_sheep & (visible < LEAST_VISIBLE)
    return Example(
        "crowd", np.asarray(canvas, np.uint8), boxes[sure], activities[sure], boxes[hidden], None
    )


def _scattered(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Centres, furthest first, and sizes, of a loose group."""
    typical_px = np.exp(rng.uniform(np.log(18), np.log(200)))
    packing = rng.choice([0.25, 0.9, 2.0])
    count = int(np.clip(packing * WIDTH * HEIGHT / typical_px**2, 2, 45))
    spread = min(1, np.sqrt(count * typical_px**2 / (packing * WIDTH * HEIGHT)))
    places = 0.5 + rng.uniform(-0.5, 0.5, (count, 2)) * spread
    places = places[places[:, 1].argsort()]
    nearness = 1 + rng.uniform(0, 1.1) * (places[:, 1] - 0.5)
    return places * (WIDTH, HEIGHT), typical_px * nearness * rng.uniform(0.85, 1.15, count)


def _packed(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The same for a full pen seen over the rail, where most animals show only a back or a head."""
    nearest_px, growth = rng.uniform(130, 330), rng.uniform(1.3, 3)
    top = y = rng.uniform(0, 0.45) * HEIGHT
    rows = []
    while y < HEIGHT:
        size_px = nearest_px * (1 + (growth - 1) * (y - top) / (HEIGHT - top)) / growth
        x = (np.cumsum(rng.uniform(0.6, 1.5, 20)) - 0.9) * size_px
        x = x[(x > 0) & (x < WIDTH)]
        ys = np.clip(y + rng.normal(0, 0.1 * size_px, len(x)), 0, HEIGHT - 1)
        rows.append(np.c_[x, ys, size_px * rng.uniform(0.8, 1.2, len(x))])
        y += size_px * rng.uniform(0.27, 0.5)
    table = np.concatenate(rows)
    table = table[table[:, 1].argsort()]
    return table[:, :2], table[:, 2]


def _paint(side: int, rng: np.random.Generator) -> NDArray[np.float32]:
    """A filter for a square, with a scrawl of marking spray near its middle."""
    cover = np.zeros((48, 48), np.float32)
    scrawl = rng.normal((24, 19), 3) + rng.normal(0, 3, (4, 2))
    cv2.polylines(cover, [scrawl.astype(np.int32)], False, (rng.uniform(0.5, 1),))
    absorbed = 1 - rng.choice(PAINTS)
    return np.asarray(1 - cv2.resize(cover, (side, side))[..., None] * absorbed, np.float32)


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
