"""Training batches: tiles of many pictures packed into squares, on the training device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from penwatch.networks.heads import STRIDES
from penwatch.training.augment.geometry import GREY, Sample
from penwatch.training.augment.tiles import Source, cut_tile
from penwatch.training.detection_loss import Targets

CELL = STRIDES[0]
SMALLEST_TILE_PX = 40
SMALLEST_BOX_PX = 7
LEAST_SHARE_KEPT = 0.3

Batch = tuple[Tensor, Targets, Targets]


@dataclass
class _Labels:
    """One head's targets while a batch is being filled."""

    labelled: NDArray[np.float32]
    rows: list[NDArray[np.float32]] = field(default_factory=lambda: [np.zeros((0, 8), np.float32)])

    def mark(self, picture: int, boxes: NDArray[np.float32], value: int) -> None:
        for left, top, right, bottom in np.rint(boxes / CELL).astype(int).tolist():
            self.labelled[picture, top:bottom, left:right] = value

    def add(
        self,
        picture: int,
        tile: NDArray[np.float32],
        boxes: NDArray[np.float32],
        activities: NDArray[np.float32],
    ) -> None:
        """Keep the boxes that are mostly inside the tile; the slivers of others teach nothing."""
        clipped = np.clip(boxes, tile[[0, 1, 0, 1]], tile[[2, 3, 2, 3]])
        sizes = clipped[:, 2:] - clipped[:, :2]
        share = sizes.prod(1) / (boxes[:, 2:] - boxes[:, :2]).prod(1)
        keep = (share >= LEAST_SHARE_KEPT) & (sizes.min(1) >= SMALLEST_BOX_PX)
        self.mark(picture, clipped[~keep & (share > 0.1)], 0)
        self.mark(picture, clipped[keep], 1)
        readable = activities * (share[:, None] > 0.75)
        self.rows.append(np.c_[np.full(len(boxes), picture), clipped, readable][keep])

    def targets(self, device: torch.device) -> Targets:
        rows = torch.from_numpy(np.concatenate(self.rows)).to(device, torch.float32)
        labelled = torch.from_numpy(self.labelled).to(device)
        return Targets(rows[:, 0].long(), rows[:, 1:5], rows[:, 5:], labelled)


class Mosaics:
    """Holds every picture on the device and draws endless batches from them.

    The first source's chance of `mosaic` holds for all. It is the chance that a square starts as
    four tiles; above zero, room that a tile leaves is filled with further ones.
    """

    def __init__(
        self, sources: Sequence[Source], side: int, device: torch.device, rng: np.random.Generator
    ) -> None:
        self.device, self._side, self._rng = device, side, rng
        self._mosaic = sources[0].chances.get("mosaic", 0)
        self._draws = self._draw([source for source in sources if source.examples])

    def _draw(self, sources: Sequence[Source]) -> Iterator[tuple[Sample, Sample, Source]]:
        """Shuffled rounds, in each of which a picture comes as often as its weight says."""
        pool, chances = [], []
        for source in sources:
            samples = [
                Sample(e, torch.from_numpy(e.pixels).to(self.device)) for e in source.examples
            ]
            pool += [(sample, samples, source) for sample in samples]
            weights = np.array(source.weights or [1] * len(samples))
            chances.append(source.share * weights / weights.sum())
        cumulative = np.cumsum(np.concatenate(chances))
        while True:
            marks = (self._rng.permutation(len(pool)) + self._rng.random()) / len(pool)
            for index in np.searchsorted(cumulative, marks * cumulative[-1]):
                sample, fellows, source = pool[index]
                yield sample, fellows[self._rng.integers(len(fellows))], source

    def batch(self, size: int) -> Batch:
        """(size, 3, side, side) uint8 pictures, with the targets for animals and for fights."""
        side, device = self._side, self.device
        canvas = torch.full((size, side, side, 3), GREY, dtype=torch.uint8, device=device)
        grid = (size, side // CELL, side // CELL)
        animals, fights = _Labels(np.ones(grid, np.float32)), _Labels(np.zeros(grid, np.float32))
        for picture in range(size):
            for sample, left, top in self._pack():
                (width, height), labels = sample.size, sample.labels
                canvas[picture, top : top + height, left : left + width] = sample.pixels
                tile = np.array([left, top, left + width, top + height], np.float32)
                near, far = tile[[0, 1, 0, 1]], tile[[2, 3, 2, 3]]
                animals.mark(picture, np.clip(labels.doubtful + near, near, far), 0)
                animals.add(picture, tile, labels.boxes + near, labels.activities)
                if labels.fights is not None:
                    fights.mark(picture, tile[None], 1)
                    unknown = np.zeros((len(labels.fights), 3), np.float32)
                    fights.add(picture, tile, labels.fights + near, unknown)
        return canvas.permute(0, 3, 1, 2), animals.targets(device), fights.targets(device)

    def _pack(self) -> Iterator[tuple[Sample, int, int]]:
        """The tiles of one square, each with its left and top."""
        side, rng = self._side, self._rng
        free = [(0, 0, side, side)]
        if rng.random() < self._mosaic:
            x, y = (side * rng.uniform(0.3, 0.7, 2)).astype(int).tolist()
            columns, rows = [(0, x), (x, side - x)], [(0, y), (y, side - y)]
            free = [(left, top, w, h) for left, w in columns for top, h in rows]
        while free:
            x, y, width, height = free.pop()
            sample = cut_tile(*next(self._draws), (width, height), rng)
            w, h = sample.size.tolist()
            left, top = x + int(rng.choice(2)) * (width - w), y + int(rng.choice(2)) * (height - h)
            yield sample, left, top
            beside = (x + w * (left == x), y, width - w, height)
            below = (left, y + h * (top == y), w, height - h)
            if self._mosaic:
                free += [room for room in (beside, below) if min(room[2:]) >= SMALLEST_TILE_PX]
