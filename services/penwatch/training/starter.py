"""The recipe of the shipped detector: real pictures, pasted crowds and simulated pens."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from penwatch.activity import EATING, LYING
from penwatch.simulator.camera import Camera
from penwatch.simulator.scenario import Layout
from penwatch.simulator.scenery import build_scenery
from penwatch.training import activity_labels
from penwatch.training.corpus import Example, load_corpus
from penwatch.training.crowds import Cutout, paste_crowd
from penwatch.training.cutouts import find_masks, surroundings
from penwatch.training.fit_detector import Schedule, fit_detector
from penwatch.training.mosaic import Mosaics, Source
from penwatch.training.pens import FIRST_TRAINING_SEED, in_parallel, pen_pictures, varied_scenario

SIDE_PX = 448
PENS, CROWDS, EMPTY_PENS = 420, 1600, 60


def train_starter(images: Path, run: Path, minutes: float, report: Callable[[str], None]) -> Path:
    """Train, or go on training, in the folder `run`, and return the checkpoint."""
    run.mkdir(parents=True, exist_ok=True)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    rng = np.random.default_rng(0)
    corpus = [example for example in load_corpus(images) if not example.held_out]
    taught = run / "taught.npz"
    if not taught.exists():
        report("Spreading the activity labels and cutting out sheep")
        _consult_dino(corpus, taught)
    report("Simulating pens and pasting crowds")
    sources = _sources(corpus, taught, rng)
    checkpoint = run / "detector.safetensors"
    schedule = Schedule(minutes, batch=64 if device.type == "cuda" else 12)
    # Unseeded, so that a resumed run does not repeat its batches.
    mosaics = Mosaics(sources, SIDE_PX, device, np.random.default_rng())
    fit_detector(mosaics, schedule, checkpoint, device, report)
    return checkpoint


def _consult_dino(corpus: list[Example], taught: Path) -> None:
    """Store all that DINOv2 contributes, so that training itself needs no download."""
    features = activity_labels.embed(activity_labels.cut_crops(corpus))
    corpus = activity_labels.spread_labels(corpus, features, activity_labels.read_labels())
    masks = find_masks(corpus)
    np.savez_compressed(
        taught,
        activities=np.concatenate([example.activities for example in corpus]),
        mask_pictures=[name for name, _ in masks],
        mask_boxes=[index for _, index in masks],
        masks=list(masks.values()),
    )


def _sources(corpus: list[Example], taught: Path, rng: np.random.Generator) -> list[Source]:
    stored = np.load(taught)
    activities = np.split(stored["activities"], np.cumsum([len(e.boxes) for e in corpus])[:-1])
    named = {e.name: replace(e, activities=a) for e, a in zip(corpus, activities, strict=True)}
    real = [example for example in named.values() if len(example.boxes)]
    sheep_free = [example for example in named.values() if not len(example.boxes)]

    cutouts = [
        Cutout(surroundings(named[name], index), mask, named[name].activities[index])
        for name, index, mask in zip(
            stored["mask_pictures"], stored["mask_boxes"], stored["masks"], strict=True
        )
    ]
    chances = np.array([1 + cutout.activity[[LYING, EATING]].sum() for cutout in cutouts], float)
    # Cattle and horses make poor floors, as a pasted sheep would seem to be part of them.
    backgrounds = [example.pixels for example in sheep_free if "farm" not in example.name]
    for seed in range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + EMPTY_PENS):
        scenario = varied_scenario(seed, 1)
        layout = Layout.of(scenario)
        backgrounds.append(build_scenery(scenario, layout, Camera.over(scenario, layout)).pixels)
    crowds = [paste_crowd(cutouts, chances, backgrounds, rng) for _ in range(CROWDS)]

    seeds = range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + PENS)
    pens = [example for frames in in_parallel(pen_pictures, seeds) for example in frames]
    return [
        Source(real, 0.6, (26, 480), [_worth(example) for example in real], most_zoom=2.8),
        Source(crowds, 0.12, (30, 300), [1] * len(crowds), most_zoom=1.4),
        Source(pens, 0.17, (22, 110), [1] * len(pens), most_zoom=1.3),
        Source(sheep_free, 0.11, (0, 0), [1] * len(sheep_free)),
    ]


def _worth(example: Example) -> float:
    """How often to draw a real picture: more for flocks, sharp pictures and rare activities."""
    sharpness = min(1, max(example.pixels.shape) / 300)
    rarity = 1 + 2.5 * example.activities[:, LYING].any() + example.activities[:, EATING].any()
    source = {"side-view": 0.3, "open-images": 1.5}.get(example.name.partition("/")[0], 1)
    return float(np.sqrt(len(example.boxes)) * sharpness * rarity * source)
