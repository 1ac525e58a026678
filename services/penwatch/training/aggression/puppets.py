"""Real sheep, cut from photographs and moved along the paths of simulated fights."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import overlap, sizes
from penwatch.errors import PenwatchError
from penwatch.inference.source import ModelSource
from penwatch.simulator.camera import Camera
from penwatch.simulator.detections import true_boxes
from penwatch.simulator.kinds import Light, View
from penwatch.simulator.life import Life, live
from penwatch.simulator.render import Shot
from penwatch.simulator.scenery import build_scenery
from penwatch.training.datasets.reading import Reading, open_sets
from penwatch.training.example import Example
from penwatch.training.starter.cutouts import MARGIN, find_masks, surroundings
from penwatch.trials import filming
from penwatch.trials.fights import fight_tally
from penwatch.trials.scenarios import in_parallel, quarrelsome
from penwatch.trials.tables import Table, fight_rows

SEEDS = 400
LEAST_PX = 70
Puppet = NDArray[np.uint8]  # RGBA, cropped to the animal's box


def puppet_table(data: Path, first_seed: int, pens: int, models: ModelSource) -> Table:
    """Only the set's val pictures are used, if it has any."""
    with open_sets([data], Reading()) as (pictures, _):
        examples = [p.load() for p in [p for p in pictures if p.sheet.split == "val"] or pictures]
    masks, named = find_masks(examples, _side_on), {example.name: example for example in examples}
    puppets = [_cut(surroundings(named[name], box), mask) for (name, box), mask in masks.items()]
    if not puppets:
        raise PenwatchError(f"no sheep in {data} is large, clear of others and seen from the side")
    seeds = range(first_seed + SEEDS, first_seed + SEEDS + pens)
    tallies = in_parallel(partial(_tally, puppets, models), seeds)
    return fight_rows({f"{len(puppets)} cut-outs": sum(tallies, Counter())})


def _side_on(example: Example) -> list[int]:
    (width, height), crowding = (
        sizes(example.boxes).T,
        overlap(example.boxes, example.boxes).sum(1) - 1,
    )
    return np.flatnonzero(
        (height >= LEAST_PX) & (width > height) & (width < 2 * height) & (crowding < 0.08)
    ).tolist()


def _cut(crop: NDArray[np.uint8], mask: NDArray[np.bool_]) -> Puppet:
    alpha = cv2.resize(255 * mask.view(np.uint8), crop.shape[1::-1])
    top, left = (round(side * MARGIN / (1 + 2 * MARGIN)) for side in alpha.shape)
    return np.dstack([crop, alpha])[top:-top, left:-left]


def _tally(puppets: Sequence[Puppet], models: ModelSource, seed: int) -> Counter[str]:
    life = live(
        replace(
            quarrelsome(seed, 240, (3, 10)), view=View.CORNER, light=Light.DAY, visits_per_hour=0
        )
    )
    return fight_tally(filming.watch(life, _shots(life, puppets), models), models)[0]


def _shots(life: Life, puppets: Sequence[Puppet]) -> Iterator[Shot]:
    """Each cut-out is stretched to its animal's true box, and the nearer cover the further."""
    scenario = life.scenario
    empty = build_scenery(scenario, life.layout, Camera.over(scenario, life.layout)).pixels
    cast = scenario.rng("puppets").choice(len(puppets), scenario.animals)
    for boxes in true_boxes(life, filming.frame_times_s(scenario)):
        pixels = empty.copy()
        for animal in boxes[:, 3].argsort():
            left, top, right, bottom = boxes[animal].round().astype(int).tolist()
            if right > left and bottom > top:
                puppet = cv2.resize(
                    puppets[cast[animal]],
                    (right - left, bottom - top),
                    interpolation=cv2.INTER_AREA,
                )
                alpha, behind = puppet[..., 3:] / 255, pixels[top:bottom, left:right]
                behind[:] = alpha * puppet[..., :3] + (1 - alpha) * behind
        yield Shot(pixels, boxes, np.ones(len(boxes)))
