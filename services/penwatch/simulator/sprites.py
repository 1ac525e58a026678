"""Ray-casting one figure into a small picture with depth and a shadow."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from penwatch.simulator.camera import Camera, Region
from penwatch.simulator.figures import WOOL, Look, Part
from penwatch.simulator.scenery import Scenery

GRAIN_CELLS, GRAIN_CELLS_PER_M = 64, 75


@dataclass(frozen=True)
class Sprite:
    region: Region
    pixels: NDArray[np.uint8]
    depth: NDArray[np.float32]  # infinite off the figure
    light_left: NDArray[np.uint8]  # 255 outside its shadow
    box: NDArray[np.float64]
    area_px: int


def draw_figure(
    parts: list[Part],
    look: Look,
    place: tuple[float, float, float],
    size: float,
    camera: Camera,
    scenery: Scenery,
) -> Sprite | None:
    """The figure at `place` (x, y, heading), or None when it is outside the picture."""
    table = np.array(parts)
    cosine, sine = np.cos(place[2]), np.sin(place[2])
    turn = size * np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
    centres = (table[:, :3] + table[:, 3:6]) / 2 @ turn.T + [place[0], place[1], 0]
    axes = turn @ _semi_axes(table)
    radii = size * table[:, 6:8].max(1)
    ends = np.concatenate([centres - 0.9 * axes[..., 0], centres + 0.9 * axes[..., 0]])
    on_floor = ends - ends[:, 2:] * scenery.sun / scenery.sun[2]
    region = camera.region(camera.sphere_bounds(np.r_[ends, on_floor], np.tile(radii, 4)))
    shape = scenery.depth[region].shape
    if min(shape) < 3:
        return None

    # In each part's own frame it is the unit sphere, and a ray meets it where a quadratic is zero.
    inverse = np.linalg.inv(axes)
    origins = (inverse @ (camera.position - centres)[..., None])[..., 0].astype(np.float32)
    inverse = inverse.astype(np.float32)
    rays = np.ascontiguousarray(scenery.rays[region].reshape(-1, 3).T)
    squares = (rays[:, None] * rays).reshape(9, -1)
    metric = (inverse.transpose(0, 2, 1) @ inverse).reshape(-1, 9)
    towards = (origins[:, None] @ inverse)[:, 0]
    outside = (origins**2).sum(1, keepdims=True) - 1
    discriminant = (
        (towards[:, :, None] * towards[:, None]).reshape(-1, 9) - outside * metric
    ) @ squares
    hits = np.flatnonzero(discriminant.max(0) > 0)
    if not len(hits):
        return None
    discriminant, hit_rays = discriminant.take(hits, 1), rays.take(hits, 1)
    reach = -(towards @ hit_rays + np.sqrt(np.abs(discriminant))) / (metric @ squares.take(hits, 1))
    reach += (discriminant <= 0) * np.float32(1e3)
    part, depth = reach.argmin(0), reach.min(0)

    frames = inverse.take(part, 0)
    local = origins.take(part, 0) + np.einsum("pij,jp->pi", frames, hit_rays * depth)
    normals = np.einsum("pij,pi->jp", frames, local)
    normals /= np.sqrt((normals**2).sum(0))
    surface = local * np.linalg.norm(axes, axis=1).astype(np.float32).take(part, 0)
    material = table[:, 8].astype(int).take(part)
    height = camera.position[2] + hit_rays[2] * depth
    colours, tufts = _shade(look, material, surface, normals, height, scenery.sun)
    # Dropping the hollows between tufts at a grazing angle gives wool its ragged outline.
    solid = -(normals * hit_rays).sum(0) > -0.3 * tufts
    hits = hits[solid]

    pixels, depths = (
        np.zeros((rays.shape[1], 3), np.uint8),
        np.full(rays.shape[1], np.inf, np.float32),
    )
    pixels[hits], depths[hits] = colours[solid], depth[solid]
    left, top, width, tall = cv2.boundingRect(np.isfinite(depths).reshape(shape).view(np.uint8))
    box = (
        np.array([left, top, left + width, top + tall], float)
        + [region[1].start, region[0].start] * 2
    )
    shadow = _shadow(centres[:5], inverse[:5], region, camera, scenery)
    return Sprite(region, pixels.reshape(*shape, 3), depths.reshape(shape), shadow, box, len(hits))


def _semi_axes(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """(parts, 3, 3), whose columns run along, across and up each part."""
    along = (table[:, 3:6] - table[:, :3]) / 2
    x, y, z = (along / np.linalg.norm(along, axis=1, keepdims=True)).T
    level = np.hypot(x + 1e-6, y)
    across = np.stack([-y, x + 1e-6, 0 * z], axis=1) / level[:, None]
    up = np.stack([-z * across[:, 1], z * across[:, 0], level], axis=1)
    return np.stack([along, across * table[:, 6:7], up * table[:, 7:8]], axis=2)


@cache
def _grain() -> NDArray[np.float32]:
    """Solid noise of unit spread, as (cells, 2): fine for tufts, coarse for dirt and patches."""
    noise = np.random.default_rng(0).standard_normal((GRAIN_CELLS,) * 3)
    layers = [gaussian_filter(noise, blur, mode="wrap").ravel() for blur in (0.9, 3.5)]
    return np.stack([layer / layer.std() for layer in layers], axis=1).astype(np.float32)


def _shade(
    look: Look,
    material: NDArray[np.int64],
    surface: NDArray[np.float32],
    normals: NDArray[np.float32],
    height: NDArray[np.float32],
    sun: NDArray[np.float64],
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each hit's colour, and how far its wool stands out."""
    cell = (surface * GRAIN_CELLS_PER_M + look.grain_offset + GRAIN_CELLS).astype(int) % GRAIN_CELLS
    fine, coarse = _grain().take(cell @ [GRAIN_CELLS**2, GRAIN_CELLS, 1], 0).T
    woolly = material == WOOL
    tufts = fine * woolly * np.float32(look.shagginess)
    colours = look.colours.astype(np.float32).take(material, 0)
    colours[woolly & (np.tanh(0.8 * coarse) > 1 - 2 * look.mark_share)] = look.mark
    light = 0.5 + 0.12 * normals[2] + 0.42 * np.maximum(sun @ normals, 0)
    light *= (1 + 0.09 * tufts + 0.035 * coarse) * np.minimum(0.75 + height, 1)
    return np.clip(colours * light[:, None].astype(np.float32), 0, 255), tufts


def _shadow(
    centres: NDArray[np.float64],
    inverse: NDArray[np.float32],
    region: Region,
    camera: Camera,
    scenery: Scenery,
) -> NDArray[np.uint8]:
    """A soft shadow, worked out for every third pixel from how near the sun's ray passes a part."""
    depth = scenery.depth[region][::3, ::3]
    points = (scenery.rays[region][::3, ::3] * depth[..., None]).reshape(-1, 3) + camera.position
    local = inverse @ (points.T - centres[..., None])
    sun = inverse @ scenery.sun
    along = (local * (sun / np.linalg.norm(sun, axis=1, keepdims=True))[..., None]).sum(1)
    miss = ((local**2).sum(1) - np.minimum(along, 0) ** 2).min(0).reshape(depth.shape)
    light = 255 * (1 - scenery.shade * np.clip(1.6 - 1.2 * miss, 0, 1))
    full = cv2.resize(light.astype(np.uint8), scenery.depth[region].shape[::-1])
    return np.asarray(cv2.cvtColor(full, cv2.COLOR_GRAY2RGB), np.uint8)
