"""A contact sheet of what each augmentation does to a set's own pictures."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from penwatch.activity import STATES, main_states
from penwatch.report.drawing import FIGHT_COLOUR, draw_box
from penwatch.training.augment.mosaic import Mosaics
from penwatch.training.augment.tiles import Source
from penwatch.training.augment.weather import vary_light
from penwatch.training.example import Example
from penwatch.training.recipes import AUGMENTATIONS
from penwatch.video.pictures import scaled

COLUMNS, TILE_PX = 5, 384
BOX_COLOUR, TITLE_COLOUR = (20, 90, 235), (29, 36, 48)


def preview(
    examples: Sequence[Example], chances: Mapping[str, float], side_px: int
) -> NDArray[np.uint8]:
    """One picture as it is, then with each augmentation alone, then what training draws."""
    busiest = [max(examples, key=lambda example: len(example.boxes))]
    tiles = [_tile(busiest, {}, side_px, "as it is", 0)]
    for name in AUGMENTATIONS:
        shown = examples if name == "mosaic" else busiest
        tiles.append(
            _tile(shown, {name: 1}, side_px, f"{name}: chance {chances.get(name, 0):g}", 0)
        )
    while len(tiles) < 4 * COLUMNS:
        tiles.append(_tile(examples, chances, side_px, "all together", len(tiles)))
    return np.vstack([np.hstack(tiles[at : at + COLUMNS]) for at in range(0, len(tiles), COLUMNS)])


def _tile(
    examples: Sequence[Example], chances: Mapping[str, float], side_px: int, title: str, seed: int
) -> NDArray[np.uint8]:
    rng = np.random.default_rng(seed)
    mosaics = Mosaics([Source(examples, 1, chances)], side_px, torch.device("cpu"), rng)
    pictures, animals, fights = mosaics.batch(1)
    if chances.get("light"):
        pictures = (255 * vary_light(pictures)).to(torch.uint8)
    pixels = scaled(pictures[0].permute(1, 2, 0).contiguous().numpy(), (TILE_PX, TILE_PX))
    size = (side_px, side_px)
    for box, state in zip(
        animals.boxes.tolist(), main_states(animals.activities.numpy()), strict=True
    ):
        draw_box(pixels, box, size, BOX_COLOUR, "" if STATES[state] == "unknown" else STATES[state])
    for box in fights.boxes.tolist():
        draw_box(pixels, box, size, FIGHT_COLOUR, "aggression")
    draw_box(pixels, (0, 0, *size), size, TITLE_COLOUR, title)
    return pixels
