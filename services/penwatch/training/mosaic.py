"""Training batches: scaled crops of many pictures packed into squares, on the training device."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from penwatch.networks.ghost_yolo import STRIDES
from penwatch.training.corpus import Example
from penwatch.training.detection_loss import Targets

CELL = STRIDES[0]
SMALLEST_TILE_PX = 40
SMALLEST_BOX_PX = 7
LEAST_SHARE_KEPT = 0.3


@dataclass(frozen=True)
class Source:
    """Pictures that fill `share` of the tiles, scaled so that a typical box is `box_px` wide."""

    examples: Sequence[Example]
    share: float
    box_px: tuple[float, float]
    weights: Sequence[float]
    most_zoom: float = 2.5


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
    """Holds every picture on the device and draws endless batches from them."""

    def __init__(
        self, sources: Sequence[Source], side: int, device: torch.device, rng: np.random.Generator
    ) -> None:
        self._side, self._device, self._rng = side, device, rng
        self._pool = [
            (source, example, torch.from_numpy(example.pixels).to(device))
            for source in sources
            for example in source.examples
        ]
        chances = [s.share * np.divide(s.weights, np.sum(s.weights)) for s in sources]
        self._cumulative = np.cumsum(np.concatenate(chances))

    def batch(self, size: int) -> tuple[Tensor, Targets, Targets]:
        """(size, 3, side, side) uint8 pictures, with the targets for animals and for fights."""
        side, rng = self._side, self._rng
        canvas = torch.full((size, side, side, 3), 114, dtype=torch.uint8, device=self._device)
        grid = (size, side // CELL, side // CELL)
        animals, fights = _Labels(np.ones(grid, np.float32)), _Labels(np.zeros(grid, np.float32))
        for picture in range(size):
            free = [(0, 0, side, side)]
            while free:
                x, y, width, height = free.pop()
                if min(width, height) < SMALLEST_TILE_PX:
                    continue
                example, pixels, scale, shift = self._cut(width, height)
                h, w = pixels.shape[:2]
                left, top = x + rng.choice(2) * (width - w), y + rng.choice(2) * (height - h)
                canvas[picture, top : top + h, left : left + w] = pixels
                free.append((x + w * (left == x), y, width - w, height))
                free.append((left, y + h * (top == y), w, height - h))

                tile = np.array([left, top, left + w, top + h], np.float32)
                shift = shift + tile[:2]
                doubtful = _moved(example.doubtful, scale, shift)
                animals.mark(picture, np.clip(doubtful, tile[[0, 1, 0, 1]], tile[[2, 3, 2, 3]]), 0)
                animals.add(picture, tile, _moved(example.boxes, scale, shift), example.activities)
                if example.fights is not None:
                    fights.mark(picture, tile[None], 1)
                    unknown = np.zeros((len(example.fights), 3), np.float32)
                    fights.add(picture, tile, _moved(example.fights, scale, shift), unknown)
        device = self._device
        return canvas.permute(0, 3, 1, 2), animals.targets(device), fights.targets(device)

    def _cut(
        self, width: int, height: int
    ) -> tuple[Example, Tensor, NDArray[np.float64], NDArray[np.float64]]:
        """A scaled, perhaps mirrored crop that fits the room, with the map from source to crop."""
        rng = self._rng
        index = np.searchsorted(self._cumulative, rng.random() * self._cumulative[-1])
        source, example, pixels = self._pool[index]
        full = np.array(pixels.shape[1::-1])
        if len(example.boxes):
            has_fight = example.fights is not None and len(example.fights) and rng.random() < 0.7
            box = rng.choice(example.boxes)
            focus = example.fights[0] if example.fights is not None and has_fight else box
            most = min(source.box_px[1], 1.1 * min(width, height))
            least = min(source.box_px[0], 0.6 * most)
            # Leaning towards large, since a tile holds many small boxes but few large ones.
            wanted = least * (most / least) ** np.sqrt(rng.random())
            zoom = min(wanted / np.sqrt((box[2:] - box[:2]).prod()), source.most_zoom)
            centre = (focus[:2] + focus[2:]) / 2
        else:
            zoom, centre = np.exp(rng.uniform(-0.9, 0.7)), rng.random(2) * full
        scale = zoom * np.exp(rng.uniform(-0.09, 0.09, 2))
        size = np.clip(np.rint(full * scale), 16, (width, height)).astype(int)
        span = np.clip(np.rint(size / scale), 1, full).astype(int)
        start = np.clip(centre - span * rng.uniform(0.25, 0.75, 2), 0, full - span).astype(int)
        crop = pixels[start[1] : start[1] + span[1], start[0] : start[0] + span[0]]
        crop = resized(crop, *size.tolist())
        scale = size / span
        shift = -start * scale
        if rng.random() < 0.5:
            crop, scale[0], shift[0] = crop.flip(1), -scale[0], size[0] - shift[0]
        return example, crop, scale, shift


def resized(pixels: Tensor, width: int, height: int) -> Tensor:
    """(height, width, channels) uint8. Only the CPU has a uint8 kernel, and there it is fastest."""
    planes = pixels.contiguous()[None].permute(0, 3, 1, 2)
    planes = planes.float() if planes.is_cuda else planes
    planes = functional.interpolate(planes, (height, width), mode="bilinear", antialias=True)
    return planes[0].permute(1, 2, 0).to(torch.uint8)


def _moved(
    boxes: NDArray[np.float32], scale: NDArray[np.float64], shift: NDArray[np.float64]
) -> NDArray[np.float32]:
    corners = boxes.reshape(-1, 2, 2) * scale + shift
    return np.sort(corners, axis=1).reshape(-1, 4).astype(np.float32)


def vary_light(pictures: Tensor) -> Tensor:
    """uint8 pictures to 0..1, with other colours, exposure and noise; one in six turns grey."""
    count, _, height, width = pictures.shape

    def uniform(low: float, high: float, channels: int = 1) -> Tensor:
        return torch.rand(count, channels, 1, 1, device=pictures.device) * (high - low) + low

    colour = uniform(0, 1) > 1 / 6
    x = pictures / 255
    grey = x.mean(1, keepdim=True)
    x = (grey + (x - grey) * uniform(0.5, 1.5) * colour) * (1 + uniform(-0.1, 0.1, 3) * colour)
    x = (x - 0.45) * uniform(0.65, 1.25) + 0.45
    grain = torch.randn(1, 1, height, width, device=pictures.device) * uniform(0, 0.17) ** 2
    return (x * uniform(0.6, 1.3) + grain).clamp(0, 1)
