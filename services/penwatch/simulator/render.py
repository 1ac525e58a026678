"""What the pen's camera sees at one moment, with the true boxes."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.simulator import figures
from penwatch.simulator.camera import Camera
from penwatch.simulator.flock import PACE, STRIDE
from penwatch.simulator.kinds import Light
from penwatch.simulator.life import Life
from penwatch.simulator.scenery import build_scenery
from penwatch.simulator.sprites import Sprite, draw_figure

# Poses are rounded to these steps, so that an animal which holds still is not drawn again.
POSE_STEPS = np.array([0.008, 0.008, 0.02, 0.05, 0.05, 0.1, 0.3, 0.1])
GRAIN_PICTURES = 7


@dataclass(frozen=True)
class Shot:
    pixels: NDArray[np.uint8]  # (height, width, 3) RGB
    boxes: NDArray[np.float64]  # (animals, 4), hidden parts included
    visibility: NDArray[np.float64]  # (animals,) the share of each that is in plain view


class Renderer:
    def __init__(self, life: Life) -> None:
        scenario = life.scenario
        self._life = life
        self._camera = Camera.over(scenario, life.layout)
        self._scenery = build_scenery(scenario, life.layout, self._camera)
        rng = scenario.rng("looks")
        self._looks = [figures.sheep_look(rng) for _ in range(scenario.animals)]
        self._visitor_looks = [figures.visitor_look(visit.kind, rng) for visit in life.visits]
        self._sheep = lru_cache(maxsize=8 * scenario.animals)(self._draw_sheep)

        self._infrared = scenario.light is Light.INFRARED
        width, height = scenario.size
        x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height), sparse=True)
        falloff = rng.uniform(0.3, 0.8) if self._infrared else rng.uniform(0.02, 0.2)
        exposure = 200 * rng.uniform(0.85, 1.15) / (1 + falloff * (x * x + y * y))
        channels = 1 if self._infrared else 3
        self._exposure = np.dstack([exposure.astype(np.uint8)] * channels)
        noise = rng.integers(
            0, 9 if self._infrared else 3, (height + GRAIN_PICTURES, width), np.uint8
        )
        self._grain = np.dstack([noise] * channels)

    def shot(self, time_s: float) -> Shot:
        poses = self._life.poses(np.array([time_s]))[0]
        poses[:, STRIDE] = poses[:, STRIDE] % (2 * np.pi) * (poses[:, PACE] > 0.05)
        rounded = np.rint(poses / POSE_STEPS).astype(int).tolist()
        sheep = [self._sheep(animal, tuple(pose)) for animal, pose in enumerate(rounded)]
        sprites = [sprite for sprite in sheep + self._draw_visitors(time_s) if sprite]

        pixels, depth = self._scenery.pixels.copy(), self._scenery.depth.copy()
        for sprite in sprites:
            pixels[sprite.region] = cv2.multiply(
                pixels[sprite.region], sprite.light_left, scale=1 / 255
            )
        for sprite in sprites:
            nearer = sprite.depth < depth[sprite.region]
            cv2.copyTo(sprite.pixels, nearer.view(np.uint8), pixels[sprite.region])
            np.minimum(depth[sprite.region], sprite.depth, out=depth[sprite.region])

        boxes, visibility = np.zeros((len(sheep), 4)), np.zeros(len(sheep))
        for animal, seen in enumerate(sheep):
            if seen and seen.area_px:
                boxes[animal] = seen.box
                visibility[animal] = (
                    np.count_nonzero(seen.depth == depth[seen.region]) / seen.area_px
                )
        return Shot(self._through_the_sensor(pixels, time_s), boxes, visibility)

    def _draw_sheep(self, animal: int, rounded: tuple[int, ...]) -> Sprite | None:
        x, y, heading, lowered, drop, turn, stride, pace = (POSE_STEPS * rounded).tolist()
        look, limp = self._looks[animal], self._life.lameness[animal]
        parts = figures.sheep(look.girth, lowered, drop, turn, stride, min(0.4 * pace, 0.16), limp)
        size = self._life.sizes[animal]
        return draw_figure(parts, look, (x, y, heading), size, self._camera, self._scenery)

    def _draw_visitors(self, time_s: float) -> list[Sprite | None]:
        sprites = []
        for visit, look in zip(self._life.visits, self._visitor_looks, strict=True):
            if visit.start_s <= time_s < visit.end_s:
                at = visit.position(time_s)
                parts = figures.VISITOR_SHAPES[visit.kind](6 * abs(at - visit.entry))
                place = (at.real, at.imag, float(np.angle(visit.exit - visit.entry)))
                sprites.append(draw_figure(parts, look, place, 1, self._camera, self._scenery))
        return sprites

    def _through_the_sensor(self, pixels: NDArray[np.uint8], time_s: float) -> NDArray[np.uint8]:
        image = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if self._infrared else pixels
        image = cv2.multiply(cv2.GaussianBlur(image, (3, 3), 0.55), self._exposure, scale=1 / 200)
        shift = round(time_s * 100) % GRAIN_PICTURES
        image = cv2.add(image, self._grain[shift : shift + len(image)])
        return np.asarray(
            cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if self._infrared else image, np.uint8
        )
