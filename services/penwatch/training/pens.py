"""Labelled pictures of simulated pens."""

from dataclasses import replace
from itertools import chain

import numpy as np

from penwatch.boxes import hull
from penwatch.simulator.kinds import View
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.training.example import NO_BOXES, Example
from penwatch.trials.scenarios import in_parallel, varied_scenario
from penwatch.video.pictures import decode_picture, encode_jpeg

LEAST_VISIBLE = 0.25


def simulated_pictures(first_seed: int, pens: int) -> list[Example]:
    return list(
        chain.from_iterable(in_parallel(pen_pictures, range(first_seed, first_seed + pens)))
    )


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
    examples = []
    for time_s, activities in zip(times_s, life.activities(np.array(times_s)), strict=True):
        shot = renderer.shot(time_s)
        jpeg = encode_jpeg(shot.pixels, int(rng.integers(35, 95)))
        pixels, boxes = decode_picture(jpeg, "a frame"), shot.boxes.astype(np.float32)
        if scenario.view is View.OVERHEAD and rng.random() < 0.4:
            pixels, boxes = pixels.swapaxes(0, 1).copy(), boxes[:, [1, 0, 3, 2]]
        fights = [
            hull(*boxes[list(event.animals)])
            for event in life.events
            if event.kind == "fight" and event.start_s <= time_s < event.end_s
        ]
        seen = shot.visibility >= LEAST_VISIBLE
        one_hot = np.eye(3, dtype=np.float32)[activities[seen]]
        fight_boxes = np.array(fights, np.float32) if fights else NO_BOXES
        examples.append(
            Example(f"pen {seed}", pixels, boxes[seen], one_hot, boxes[~seen], fight_boxes)
        )
    return examples
