"""One tile of a training picture: an example, varied, scaled and cut to fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from penwatch.training.augment.geometry import Sample, flip, mirror, paste, resized, rotation
from penwatch.training.augment.weather import WEATHER
from penwatch.training.example import Example


@dataclass(frozen=True)
class Source:
    """Pictures that fill `share` of the tiles, each drawn as often as its weight says.

    `chances` gives each augmentation's probability. `scale` zooms so that a box is `box_px` wide,
    within `zooms`, or by any of `zooms` where there is no box or no `box_px`.
    """

    examples: Sequence[Example]
    share: float
    chances: Mapping[str, float]
    zooms: tuple[float, float] = (0.65, 1.5)
    box_px: tuple[float, float] | None = None
    weights: Sequence[float] | None = None


def cut_tile(
    sample: Sample, donor: Sample, source: Source, room: tuple[int, int], rng: np.random.Generator
) -> Sample:
    def happens(name: str) -> bool:
        return rng.random() < source.chances.get(name, 0)

    if happens("paste"):
        sample = paste(sample, donor, rng)
    if happens("rotation"):
        sample = rotation(sample, rng)
    sample = _crop(sample, *_aim(sample, source, room, happens("scale"), rng), room, rng)
    if happens("mirror"):
        sample = mirror(sample)
    if happens("flip"):
        sample = flip(sample)
    for name in filter(happens, WEATHER):
        planes = WEATHER[name](sample.pixels.permute(2, 0, 1) / 255, rng).clamp(0, 1)
        sample = Sample(sample.labels, (planes * 255).round().to(torch.uint8).permute(1, 2, 0))
    return sample


def _aim(
    sample: Sample, source: Source, room: tuple[int, int], rescale: bool, rng: np.random.Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The point to keep in view, and the scale along each axis."""
    labels = sample.labels
    zoom, centre = np.exp(rng.uniform(*np.log(source.zooms))), rng.random(2) * sample.size
    if len(labels.boxes):
        box = labels.boxes[rng.integers(len(labels.boxes))]
        centre = (box[:2] + box[2:]) / 2
        if source.box_px:
            most = min(source.box_px[1], 1.1 * min(room))
            least = min(source.box_px[0], 0.6 * most)
            # Leaning towards large, since a tile holds many small boxes but few large ones.
            wanted = least * (most / least) ** np.sqrt(rng.random())
            zoom = np.clip(wanted / np.sqrt((box[2:] - box[:2]).prod()), *source.zooms)
    if labels.fights is not None and len(labels.fights) and rng.random() < 0.7:
        centre = labels.fights[rng.integers(len(labels.fights))].reshape(2, 2).mean(0)
    return centre, zoom * np.exp(rng.uniform(-0.12, 0.12, 2)) if rescale else np.ones(2)


def _crop(
    sample: Sample,
    centre: NDArray[np.float64],
    scale: NDArray[np.float64],
    room: tuple[int, int],
    rng: np.random.Generator,
) -> Sample:
    full = sample.size
    size = np.clip(np.rint(full * scale), 16, room).astype(int)
    span = np.clip(np.rint(size / scale), 1, full).astype(int)
    start = np.clip(centre - span * rng.uniform(0.25, 0.75, 2), 0, full - span).astype(int)
    crop = sample.pixels[start[1] : start[1] + span[1], start[0] : start[0] + span[0]]
    return sample.moved(resized(crop, *size.tolist()), np.diag(size / span), -start * size / span)
