"""Tuning the tracker on what the detector really reports of simulated pens."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import numpy as np

from penwatch.boxes import Floats
from penwatch.frames import Frame
from penwatch.inference.model import DETECTOR
from penwatch.inference.source import ModelSource
from penwatch.ingest.detector import TRACKING_MIN_SCORE, Detector
from penwatch.ingest.looks import LOOKS_PER_S
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.tracking.settings import Settings
from penwatch.trials.scenarios import FIRST_TUNING_SEED, in_parallel, varied_scenario
from penwatch.trials.truth import idf1, track_all
from penwatch.video.pictures import scaled

PEN_S = 90
LEAST_GAIN = 0.002
# start_score is left alone: simulated animals score higher than real ones, and would raise it.
CHOICES = {
    "most_cost": (1.2, 1.45, 1.7, 2.0),
    "coast_s": (0.2, 0.5, 1.0),
    "velocity_s": (0.15, 0.3, 0.6),
    "distance_cost": (0.3, 0.6, 1.0),
    "activity_cost": (0.0, 0.15, 0.4),
    "absence_cost": (0.0, 0.2, 0.5),
    "confirm_s": (0.2, 0.4, 0.8),
    "roam_per_s": (0.3, 0.6, 1.2),
}
Watched = tuple[list[Frame], Floats]


@cache
def _detector() -> Detector:
    return Detector(ModelSource().open(DETECTOR, steady_shape=True))


def watch_pen(seed: int) -> Watched:
    """The shipped detector's frames of one busy pen, and the true boxes."""
    scenario = replace(
        varied_scenario(seed, PEN_S), fights_per_hour=60, chases_per_hour=30, visits_per_hour=15
    )
    renderer, frames, truth = Renderer(live(scenario)), [], []
    for index in range(PEN_S * LOOKS_PER_S):
        time_s = index / LOOKS_PER_S
        shot = renderer.shot(time_s)
        pixels = scaled(shot.pixels, _detector().input_size(*scenario.size))
        found = _detector().detect(pixels, scenario.size, TRACKING_MIN_SCORE)
        seen = (found.boxes, found.scores, found.activities)
        frames.append(Frame(index, time_s, time_s, time_s + 1 / LOOKS_PER_S, *seen))
        truth.append(shot.boxes)
    return frames, np.stack(truth)


def _mean_idf1(pens: list[Watched], settings: Settings) -> float:
    return fmean(idf1(track_all(frames, settings), truth) for frames, truth in pens)


def tune_tracker(path: Path, pens: int, report: Callable[[str], None]) -> None:
    """One pass over the settings from the shipped ones, keeping each change that clearly helps."""
    measure = partial(
        _mean_idf1, in_parallel(watch_pen, range(FIRST_TUNING_SEED, FIRST_TUNING_SEED + pens))
    )
    best = Settings.load()
    best_idf1 = measure(best)
    report(f"Shipped settings: IDF1 {best_idf1:.3f}")
    for name, values in CHOICES.items():
        for trial in [replace(best, **{name: v}) for v in values if v != getattr(best, name)]:
            if (trial_idf1 := measure(trial)) > best_idf1 + LEAST_GAIN:
                best, best_idf1 = trial, trial_idf1
        report(f"{name} = {getattr(best, name)}: IDF1 {best_idf1:.3f}")
    path.write_text(json.dumps(asdict(best), indent=2) + "\n")
