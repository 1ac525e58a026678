"""Changes that move boxes."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from penwatch.boxes import centres, intersection, sizes
from penwatch.training.example import Example

GREY = 114
MOST_TILT = math.radians(30)


@dataclass(frozen=True)
class Sample:
    """An example's labels, with its (height, width, 3) uint8 pixels on the training device."""

    labels: Example
    pixels: Tensor

    @property
    def size(self) -> NDArray[np.int64]:
        return np.array(self.pixels.shape[1::-1])

    def moved(
        self, pixels: Tensor, matrix: NDArray[np.float64], shift: NDArray[np.float64]
    ) -> "Sample":
        """The sample whose `pixels` show at `matrix @ point + shift` what was at each point."""

        def move(boxes: NDArray[np.float32]) -> NDArray[np.float32]:
            middle = centres(boxes) @ matrix.T + shift
            # An animal fills more than the ellipse in its box (power 2) and less than the box (1).
            half = (sizes(boxes) ** 1.5 @ np.abs(matrix.T) ** 1.5) ** (1 / 1.5) / 2
            return np.concatenate([middle - half, middle + half], axis=1, dtype=np.float32)

        old = self.labels
        fights = None if old.fights is None else move(old.fights)
        labels = replace(old, boxes=move(old.boxes), doubtful=move(old.doubtful), fights=fights)
        return Sample(labels, pixels)


def mirror(sample: Sample) -> Sample:
    return sample.moved(sample.pixels.flip(1), np.diag([-1.0, 1]), sample.size * [1.0, 0])


def flip(sample: Sample) -> Sample:
    return sample.moved(sample.pixels.flip(0), np.diag([1.0, -1]), sample.size * [0, 1.0])


def rotation(sample: Sample, rng: np.random.Generator) -> Sample:
    """By up to 30 degrees, on a canvas that grows so that nothing is cut off."""
    angle = rng.uniform(-MOST_TILT, MOST_TILT)
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    size = np.rint(np.abs(turn) @ sample.size).astype(int)
    back = np.c_[turn.T * size / sample.size[:, None], [0, 0]]
    theta = torch.tensor(back[None], dtype=torch.float32, device=sample.pixels.device)
    grid = functional.affine_grid(theta, [1, 3, *size[::-1].tolist()], align_corners=False)
    planes = sample.pixels.permute(2, 0, 1)[None].float() - GREY
    planes = functional.grid_sample(planes, grid, align_corners=False)[0] + GREY
    pixels = planes.permute(1, 2, 0).to(torch.uint8)
    return sample.moved(pixels, turn, (size - turn @ sample.size) / 2)


def paste(sample: Sample, donor: Sample, rng: np.random.Generator) -> Sample:
    """Add up to three of the donor's animals, with soft edges, where they hide little."""
    labels, pixels, given = sample.labels, sample.pixels.clone(), donor.labels
    for index in rng.permutation(len(given.boxes))[:3]:
        box = np.clip(given.boxes[index], 0, np.tile(donor.size, 2)).round().astype(int)
        size = box[2:] - box[:2]
        crowded = intersection(given.boxes[[index]], given.boxes).sum() > 1.3 * size.prod()
        if crowded or size.min() < 8 or (size >= sample.size).any():
            continue
        corner = rng.integers(sample.size - size)
        place = np.r_[corner, corner + size].astype(np.float32)[None]
        if (intersection(place, labels.boxes) > 0.3 * sizes(labels.boxes).prod(1)).any():
            continue
        across, down = (torch.linspace(-1, 1, n, device=pixels.device).abs() for n in size)
        alpha = ((1.08 - (down[:, None] ** 5 + across**5) ** 0.2) * 9).clamp(0, 1)[..., None]
        there = pixels[corner[1] :, corner[0] :][: size[1], : size[0]]
        there.copy_(there * (1 - alpha) + donor.pixels[box[1] : box[3], box[0] : box[2]] * alpha)
        activities = np.r_[labels.activities, given.activities[[index]]]
        labels = replace(labels, boxes=np.r_[labels.boxes, place], activities=activities)
    return Sample(labels, pixels)


def resized(pixels: Tensor, width: int, height: int) -> Tensor:
    """Only the CPU has a uint8 kernel, and there it is fastest."""
    planes = pixels.contiguous()[None].permute(0, 3, 1, 2)
    planes = planes.float() if planes.is_cuda else planes
    planes = functional.interpolate(planes, (height, width), mode="bilinear", antialias=True)
    return planes[0].permute(1, 2, 0).to(torch.uint8)
