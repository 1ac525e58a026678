"""Tuning the tracker on what the detector really reports of simulated pens."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from statistics import fmean

from penwatch.inference.source import ModelSource
from penwatch.tracking.settings import Settings
from penwatch.trials.filming import Film, film
from penwatch.trials.scenarios import FIRST_TUNING_SEED, in_parallel, quarrelsome
from penwatch.trials.truth import idf1, track_all

PEN_S = 90
LEAST_GAIN = 0.002
# start_score is left alone: simulated animals score higher than real ones, and would raise it.
CHOICES = {
    "most_cost": (1.2, 1.45, 1.7, 2.0),
    "coast_s": (0.2, 0.5, 1.0),
    "velocity_s": (0.2, 0.35, 0.6),
    "distance_cost": (0.3, 0.6, 1.0),
    "activity_cost": (0.0, 0.15, 0.4),
    "absence_cost": (0.0, 0.2, 0.5),
    "confirm_s": (0.2, 0.4, 0.8),
    "roam_per_s": (0.3, 0.6, 1.2),
}


def watch_pen(seed: int) -> Film:
    return film(quarrelsome(seed, PEN_S), ModelSource())


def _mean_idf1(pens: list[Film], settings: Settings) -> float:
    return fmean(
        idf1(track_all(pen.detections, settings, size=pen.life.scenario.size), pen.truth)
        for pen in pens
    )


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
