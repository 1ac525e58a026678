"""The empty pen: floor, walls and troughs, drawn once."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.simulator.camera import Camera
from penwatch.simulator.kinds import Floor
from penwatch.simulator.scenario import TROUGH_DEPTH_M, Layout, Scenario

TEXTURE_PX, TEXTURE_PX_PER_M = 768, 130
# The ground's colour, the colour of the stalks on it, and how many there are.
FLOORS = {
    Floor.STRAW: ((150, 120, 68), (205, 175, 105), 9000),
    Floor.SLATS: ((135, 120, 100), (170, 145, 90), 150),
    Floor.CONCRETE: ((140, 138, 132), (175, 150, 95), 400),
    Floor.EARTH: ((112, 86, 62), (135, 110, 80), 1200),
    Floor.GRASS: ((72, 104, 46), (104, 142, 62), 9000),
}
Block = tuple[tuple[float, ...], tuple[float, ...], NDArray[np.float64]]


@dataclass(frozen=True)
class Scenery:
    pixels: NDArray[np.uint8]  # (height, width, 3)
    depth: NDArray[np.float32]  # (height, width)
    rays: NDArray[np.float32]  # (height, width, 3)
    sun: NDArray[np.float64]  # unit vector towards the light
    shade: float  # the share of the light that a shadow takes


def build_scenery(scenario: Scenario, layout: Layout, camera: Camera) -> Scenery:
    rng = scenario.rng("scenery")
    sun = np.array([*rng.uniform(-0.55, 0.55, 2), 1])
    sun /= np.linalg.norm(sun)
    rays, origin = camera.rays(), camera.position.astype(np.float32)
    depth = origin[2] / np.maximum(-rays[..., 2], 0.02)
    on_floor = (origin[:2] + rays[..., :2] * depth[..., None]) * TEXTURE_PX_PER_M
    texture = cv2.GaussianBlur(_floor_texture(scenario.floor, rng), (3, 3), 0.7)
    pixels = cv2.remap(texture, on_floor, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    grain = 1 + 0.07 * _clouds(rng, camera.size, 90) + 0.05 * _clouds(rng, camera.size, 12)
    for low, high, colour in _blocks(layout, rng):
        corners = camera.project(np.array(list(product(*zip(low, high, strict=True)))))
        region = camera.region(np.r_[corners.min(0), corners.max(0)])
        steps = np.moveaxis(rays[region], 2, 0) + np.float32(1e-9)
        ends = [(np.array(end, np.float32) - origin)[:, None, None] / steps for end in (low, high)]
        entries = np.minimum(*ends, order="C")
        entry = entries.max(0)
        hit = (entry < np.maximum(*ends, order="C").min(0)) & (entry > 0) & (entry < depth[region])
        lit = (0.55 + 0.5 * np.abs(sun))[entries[:, hit].argmax(0)] * grain[region][hit]
        pixels[region][hit] = np.clip(lit[:, None] * colour, 0, 255)
        depth[region][hit] = entry[hit]
    return Scenery(np.asarray(pixels, np.uint8), depth, rays, sun, rng.uniform(0.25, 0.55))


def _clouds(rng: np.random.Generator, size: tuple[int, int], cells: int) -> NDArray[np.float32]:
    coarse = rng.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC), np.float32)


def _floor_texture(floor: Floor, rng: np.random.Generator) -> NDArray[np.uint8]:
    ground, stalk, stalks = FLOORS[floor]
    size, tint = (TEXTURE_PX, TEXTURE_PX), rng.uniform(0.7, 1.25) * rng.uniform(0.94, 1.06, 3)
    texture = np.full((*size, 3), ground, np.uint8)
    if floor is Floor.SLATS:
        texture[:, np.arange(TEXTURE_PX) % rng.integers(9, 18) < 2] //= 4
        texture = np.ascontiguousarray(np.rot90(texture, int(rng.integers(2))))
    for brightness in (0.55, 0.8, 1, 1.15):
        starts = rng.integers(0, TEXTURE_PX, (stalks // 4, 1, 2))
        lines = np.concatenate([starts, starts + rng.normal(0, 9, starts.shape)], axis=1)
        cv2.polylines(texture, list(lines.astype(np.int32)), False, [c * brightness for c in stalk])
    for centre in rng.integers(0, TEXTURE_PX, (rng.integers(300), 2)).tolist():
        cv2.circle(texture, centre, int(rng.integers(1, 4)), (48, 40, 30), cv2.FILLED)
    stains = 1 + sum(rng.uniform(0.02, 0.1) * _clouds(rng, size, cells) for cells in (6, 25, 300))
    return np.clip(texture * tint.astype(np.float32) * np.atleast_3d(stains), 0, 255).astype(
        np.uint8
    )


def _blocks(layout: Layout, rng: np.random.Generator) -> list[Block]:
    width, depth = layout.far_corner.real, layout.far_corner.imag
    paints = np.array([(150, 150, 146), (120, 90, 60), (190, 192, 196), (60, 96, 74), (70, 74, 80)])
    wall, trough = rng.choice(paints, 2) * rng.uniform(0.8, 1.1, (2, 1))
    feed = np.array(rng.choice([(150, 150, 78), (186, 150, 90), (110, 124, 60)]), float)
    blocks: list[Block] = []
    sides = [(-0.06, -0.06, width, 0), (0, depth, width, depth + 0.06)]
    for x0, y0, x1, y1 in [*sides, (-0.06, 0, 0, depth), (width, 0, width + 0.06, depth)]:
        solid = rng.random() < 0.5
        for z0, z1 in [(0, 0.85)] if solid else [(z, z + 0.05) for z in (0.15, 0.45, 0.8)]:
            blocks.append(((x0, y0, z0), (x1, y1, z1), wall))
    for y0 in [0, depth - TROUGH_DEPTH_M][: layout.troughs]:
        y1 = y0 + TROUGH_DEPTH_M
        blocks.append(((0.2, y0, 0), (width - 0.2, y1, 0.16), feed))
        blocks += [
            ((0.17, y, 0), (width - 0.17, y + 0.035, 0.25), trough) for y in (y0, y1 - 0.035)
        ]
    # Bales and sacks outside the fence: pale, sheep-sized, and not sheep.
    for _ in range(rng.integers(6)):
        x, y = float(rng.choice([-1.2, width + 0.3])), rng.uniform(0, depth)
        far = (x + rng.uniform(0.3, 0.9), y + rng.uniform(0.3, 0.9), rng.uniform(0.2, 0.5))
        blocks.append(((x, y, 0), far, rng.choice([feed, paints[2]])))
    return blocks
