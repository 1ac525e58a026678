"""Labelled pictures of simulated pens."""

from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import LYING
from penwatch.boxes import body_lengths, centres, hull, intersection, overlap
from penwatch.simulator.camera import Camera
from penwatch.simulator.kinds import View
from penwatch.simulator.life import Life, live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.training.example import NO_BOXES, Example
from penwatch.trials.scenarios import in_parallel, varied_scenario
from penwatch.video.pictures import decode_picture, encode_jpeg

LEAST_VISIBLE = 0.25
DETAIL_BODY_LENGTHS = 2.2


def simulated_pictures(first_seed: int, pens: int, *, details: bool = False) -> list[Example]:
    seeds = range(first_seed, first_seed + pens)
    return list(chain.from_iterable(in_parallel(pen_details if details else pen_pictures, seeds)))


def pen_pictures(seed: int) -> list[Example]:
    """Frames from one busy pen: its events and visitors, and some moments at random."""
    scenario = replace(
        varied_scenario(seed, 90), fights_per_hour=120, chases_per_hour=50, visits_per_hour=35
    )
    life, rng = live(scenario), scenario.rng("pictures")
    renderer = Renderer(life)
    spans = [(e.start_s, e.end_s) for e in life.events] + [
        (v.start_s, v.end_s) for v in life.visits
    ]
    spans = [(start_s, min(end_s, 90)) for start_s, end_s in spans if start_s < 90]
    times_s = [rng.uniform(*spans[i]) for i in rng.permutation(len(spans))[:4]] + [
        *rng.uniform(0, 90, 4)
    ]
    return [_turned(_picture(life, renderer, time_s, rng), scenario, rng) for time_s in times_s]


def pen_details(seed: int) -> list[Example]:
    """Small crops of what is hardest: visitors, lying animals, and one animal behind another."""
    scenario = replace(varied_scenario(seed, 40, (4, 25)), visits_per_hour=300)
    life, rng = live(scenario), scenario.rng("details")
    renderer, camera = Renderer(life), Camera.over(scenario, life.layout)
    details = []
    for visit in life.visits[:3]:
        time_s = min(visit.start_s + rng.uniform(0.15, 0.85) * (visit.end_s - visit.start_s), 40)
        picture, at = _picture(life, renderer, time_s, rng), visit.position(time_s)
        boxes = picture.boxes
        aims = [camera.project(np.array([at.real, at.imag, 0.6]))]
        aims += list(rng.permutation(centres(boxes[picture.activities[:, LYING] > 0]))[:1])
        aims += list(centres(boxes)[np.triu(overlap(boxes, boxes), 1).max(1, initial=0) > 0.3][:1])
        side = np.minimum(
            DETAIL_BODY_LENGTHS * np.median([80, *body_lengths(boxes)]), scenario.size
        )
        for aim in aims:
            corner = np.clip(aim - side / 2, 0, scenario.size - side)
            details.append(
                _turned(_cropped(picture, np.r_[corner, corner + side].astype(int)), scenario, rng)
            )
    return details


def _picture(life: Life, renderer: Renderer, time_s: float, rng: np.random.Generator) -> Example:
    shot = renderer.shot(time_s)
    pixels = decode_picture(encode_jpeg(shot.pixels, int(rng.integers(35, 95))), "a frame")
    boxes, seen = shot.boxes.astype(np.float32), shot.visibility >= LEAST_VISIBLE
    fights = [
        hull(*boxes[list(event.animals)])
        for event in life.events
        if event.kind == "fight" and event.start_s <= time_s < event.end_s
    ]
    one_hot = np.eye(3, dtype=np.float32)[life.activities(np.array([time_s]))[0, seen]]
    fight_boxes = np.array(fights, np.float32) if fights else NO_BOXES
    return Example(
        f"pen {life.scenario.seed}", pixels, boxes[seen], one_hot, boxes[~seen], fight_boxes
    )


def _turned(picture: Example, scenario: Scenario, rng: np.random.Generator) -> Example:
    """From overhead, the troughs may as well run down the picture."""
    if scenario.view is not View.OVERHEAD or rng.random() >= 0.4:
        return picture
    names = ("boxes", "doubtful") + ("fights",) * (picture.fights is not None)
    turned = {name: getattr(picture, name)[:, [1, 0, 3, 2]] for name in names}
    return replace(picture, pixels=picture.pixels.swapaxes(0, 1).copy(), **turned)


def _cropped(picture: Example, region: NDArray[np.int64]) -> Example:
    """It teaches nothing about fights, as half of one may be cut away."""
    left, top, right, bottom = region.tolist()
    shift = np.array([left, top] * 2, np.float32)
    kept = intersection(picture.boxes, region[None].astype(np.float32))[:, 0] > 0
    pixels = picture.pixels[top:bottom, left:right].copy()
    return Example(
        picture.name,
        pixels,
        picture.boxes[kept] - shift,
        picture.activities[kept],
        picture.doubtful - shift,
        None,
    )
