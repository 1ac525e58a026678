"""A pinhole camera that takes in the whole pen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.simulator.kinds import View
from penwatch.simulator.scenario import Layout, Scenario

Region = tuple[slice, slice]


@dataclass(frozen=True)
class Camera:
    """`matrix` takes a point relative to `position` to (column, row, 1) times its depth."""

    position: NDArray[np.float64]
    matrix: NDArray[np.float64]
    size: tuple[int, int]

    @classmethod
    def over(cls, scenario: Scenario, layout: Layout) -> "Camera":
        rng = scenario.rng("camera")
        width, depth = layout.far_corner.real, layout.far_corner.imag
        middle = np.array([width / 2, depth / 2, 0])
        if scenario.view is View.OVERHEAD:
            position = middle + [*rng.uniform(-0.3, 0.3, 2), 1.5 + width * rng.uniform(0.5, 0.9)]
            up = np.array([rng.uniform(-0.04, 0.04), rng.choice([-1, 1]), 0])
        else:
            corner = rng.choice([-1, 1], 2) * middle[:2] * rng.uniform([0.6, 1.1], [1.15, 1.4])
            position = middle + [*corner, 1.2 + width * rng.uniform(0.35, 0.6)]
            up = np.array([0, 0, 1.0])
        forward = (middle - position) / np.linalg.norm(middle - position)
        right = np.cross(forward, up) / np.linalg.norm(np.cross(forward, up))
        rotation = np.array([right, np.cross(forward, right), forward])
        limits = np.stack(np.meshgrid([0.2, width - 0.2], [0.1, depth - 0.1], [0, 0.7]), -1)
        flat = cls(position, rotation, scenario.size).project(limits.reshape(-1, 3))
        focal = (np.array(scenario.size) / np.ptp(flat, axis=0)).min() * rng.uniform(0.95, 1.02)
        focal *= scenario.zoom
        x, y = np.array(scenario.size) / 2 - focal * (flat.min(0) + flat.max(0)) / 2
        lens = np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])
        return cls(position, lens @ rotation, scenario.size)

    def project(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(..., 3) metres to (..., 2) pixels."""
        seen = (points - self.position) @ self.matrix.T
        return seen[..., :2] / np.maximum(seen[..., 2:], 0.05)

    def sphere_bounds(
        self, centres: NDArray[np.float64], radii: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """The box around each group of spheres: (..., spheres, 3) to (..., 4)."""
        depth = np.maximum((centres - self.position) @ self.matrix[2], 0.3)
        pixels = self.project(centres)
        reach = np.linalg.norm(self.matrix[:2] - pixels[..., None] * self.matrix[2], axis=-1)
        reach *= (radii / depth)[..., None]
        return np.concatenate([(pixels - reach).min(-2), (pixels + reach).max(-2)], axis=-1)

    def region(self, box: NDArray[np.float64]) -> Region:
        """The rows and columns of the picture that a box touches."""
        left, top, right, bottom = np.clip(box + [-1, -1, 2, 2], 0, self.size * 2).astype(int)
        return slice(top, bottom), slice(left, right)

    def rays(self) -> NDArray[np.float32]:
        """(height, width, 3): the step along each pixel's ray for a metre of depth."""
        x, y, constant = np.linalg.inv(self.matrix).T.astype(np.float32)
        columns, rows = (np.arange(n, dtype=np.float32)[:, None] + 0.5 for n in self.size)
        return columns * x + (rows * y + constant)[:, None]
