"""The recipe of the shipped detectors: real pictures, pasted crowds and simulated pens."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from penwatch.activity import EATING, LYING
from penwatch.errors import PenwatchError
from penwatch.inference.model import CHECKPOINT, PARALLEL_CALLS
from penwatch.networks.catalogue import Design
from penwatch.simulator.camera import Camera
from penwatch.simulator.scenario import Layout
from penwatch.simulator.scenery import build_scenery
from penwatch.training.augment.feed import Feed
from penwatch.training.augment.tiles import Source
from penwatch.training.checkpoint import Checkpoint
from penwatch.training.example import Example
from penwatch.training.fit_detector import choose_device, fit_detector
from penwatch.training.pens import simulated_pictures
from penwatch.training.schedule import Schedule
from penwatch.training.starter import teachers
from penwatch.training.starter.corpus import (
    is_held_out,
    load_corpus,
    neighbours,
    with_likely_neighbours,
)
from penwatch.training.starter.crowds import paste_crowd
from penwatch.training.starter.others import close_up
from penwatch.trials.scenarios import FIRST_TRAINING_SEED, varied_scenario

PENS, DETAILED_PENS, CROWDS, EMPTY_PENS = 420, 900, 1500, 60
# Pied goats look much like cattle, and the side views are all of one site.
FOLDER_WEIGHTS = {"goats": 0.25, "side-view": 0.3, "open-images": 1.5}
CHANCES = {
    **{"mosaic": 0.02, "light": 1, "scale": 1, "mirror": 0.5},
    **{"night": 0.06, "compression": 0.05, "blur": 0.03, "fog": 0.02, "rain": 0.01, "snow": 0.01},
}


def train_starter(
    images: Path, run: Path, design: Design, minutes: float, report: Callable[[str], None]
) -> Path:
    """Train, or go on training, in the folder `run`, and return the checkpoint."""
    path = run / CHECKPOINT
    start = Checkpoint.load(path) if path.exists() else Checkpoint(design, design.build())
    if start.design != design:
        raise PenwatchError(f"{path} is a {start.design.name} of width {start.design.width:g}")
    corpus = [example for example in load_corpus(images) if not is_held_out(example)]
    run.mkdir(parents=True, exist_ok=True)
    report("Consulting DINOv2 and DETR, simulating pens and pasting crowds")
    shrink = design.side_px / 640
    sources = [
        replace(s, box_px=s.box_px and (shrink * s.box_px[0], shrink * s.box_px[1]))
        for s in _sources(corpus, run, np.random.default_rng(0))
    ]
    device = choose_device()
    schedule = Schedule(minutes, batch=64 if device.type == "cuda" else 12)
    fit_detector(start, Feed(sources, design.crop_px, device), schedule, path, report)
    return path


def _sources(corpus: list[Example], run: Path, rng: np.random.Generator) -> list[Source]:
    sheep, cutouts = teachers.taught_sheep([e for e in corpus if len(e.boxes)], run / "taught.npz")
    sheep_free = [example for example in corpus if not len(example.boxes)]
    others, visitors = teachers.taught_others(sheep_free, run / "others.npz")
    real = [with_likely_neighbours(example) for example in sheep]
    flocks = [example for example in real if (neighbours(example) >= 2).sum() >= 2]
    close_ups = [close_up(e, index) for e in others for index in range(len(e.boxes))]

    # Dark animals are cut out worst, and most flocks are pale.
    chances = np.array(
        [
            (1 + c.activity[[LYING, EATING]].sum())
            * (0.2 + c.brightness / 255) ** 2
            * FOLDER_WEIGHTS.get(_folder(name), 1) ** 2
            for name, c in cutouts
        ]
        + [1] * len(visitors),
        float,
    )
    pasted = [cutout for _, cutout in cutouts + visitors]
    # Cattle and horses make poor floors, as a pasted sheep would seem to be part of them.
    backgrounds = [example.pixels for example in sheep_free if "farm" not in example.name]
    for seed in range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + EMPTY_PENS):
        scenario = varied_scenario(seed, 1)
        layout = Layout.of(scenario)
        backgrounds.append(build_scenery(scenario, layout, Camera.over(scenario, layout)).pixels)
    with ThreadPoolExecutor(PARALLEL_CALLS) as pool:
        crowds = list(
            pool.map(partial(paste_crowd, pasted, chances, backgrounds), rng.spawn(CROWDS))
        )

    pens = simulated_pictures(FIRST_TRAINING_SEED, PENS)
    details = simulated_pictures(FIRST_TRAINING_SEED + PENS, DETAILED_PENS, details=True)
    tilted, any_way_up = CHANCES | {"rotation": 0.15}, CHANCES | {"rotation": 0.2, "flip": 0.2}
    return [
        Source(real, 0.38, tilted, (0.05, 2.8), (20, 480), [_worth(e) for e in real]),
        Source(flocks, 0.15, tilted, (0.05, 3.5), (45, 300), [_worth(e) for e in flocks]),
        Source(crowds, 0.14, CHANCES, (0.45, 1.5), (24, 300)),
        Source(pens, 0.16, CHANCES, (0.05, 1.3), (22, 110)),
        Source(details, 0.4, CHANCES, (0.7, 1.15)),
        Source(sheep_free, 0.07, any_way_up, (0.3, 1.8)),
        Source(
            close_ups, 0.12, tilted, (0.25, 1.3), None, [1 + ("farm" in e.name) for e in close_ups]
        ),
    ]


def _worth(example: Example) -> float:
    """How often to draw a real picture: more for flocks, sharp pictures and rare activities."""
    sharpness = min(1, max(example.pixels.shape) / 300)
    rarity = 1 + 2.5 * example.activities[:, LYING].any() + example.activities[:, EATING].any()
    folder = FOLDER_WEIGHTS.get(_folder(example.name), 1)
    return float(np.sqrt(len(example.boxes)) * sharpness * rarity * folder)


def _folder(name: str) -> str:
    return name.removeprefix("unlabelled/").partition("/")[0]
