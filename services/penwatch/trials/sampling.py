"""What the default sampling changes, against looking at every frame of the same video."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from penwatch.activity import ACTIVITIES
from penwatch.boxes import Floats
from penwatch.frames import Frame
from penwatch.inference.source import ModelSource
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.trials import filming, scenarios
from penwatch.trials.chain import analysed
from penwatch.trials.fights import MATCHING_IOU, temporal_iou
from penwatch.trials.truth import idf1
from penwatch.v1.common_pb2 import Episode, Pen

FRAME_RATES, SECONDS, SAMPLING_SEEDS = (15, 25, 10, 15), 150, 8000
GROUPS: dict[str, Callable[[int], bool]] = {
    "All": lambda _: True,
    "Usual": lambda seed: seed % 3 == 0,
    "Busy": lambda seed: seed % 3 > 0,
    "1080p": lambda seed: seed % 7 == 0,
}


@dataclass(frozen=True)
class Outcome:
    looks: int
    budget: Floats  # in per cent
    distance_px: float
    idf1: float
    episodes: list[Episode]
    true_episodes: int


def sampling_table(first_seed: int, pens: int, models: ModelSource) -> list[list[str]]:
    seeds = range(first_seed + SAMPLING_SEEDS, first_seed + SAMPLING_SEEDS + pens)
    outcomes = scenarios.in_parallel(partial(_both, models), map(_pen, seeds))
    groups = {
        name: [pair for seed, pair in zip(seeds, outcomes, strict=True) if belongs(seed)]
        for name, belongs in GROUPS.items()
    }
    columns = {name: _column(pairs) for name, pairs in groups.items() if pairs}
    rows = [[row, *(column[row] for column in columns.values())] for row in columns["All"]]
    return [["", *columns], *rows]


def _pen(seed: int) -> Scenario:
    busy = GROUPS["Busy"](seed)
    pen = scenarios.lively(seed) if busy else scenarios.varied_scenario(seed, SECONDS)
    size = (1920, 1080) if GROUPS["1080p"](seed) else pen.size
    return replace(pen, size=size, fps=FRAME_RATES[seed % len(FRAME_RATES)])


def _column(pairs: list[tuple[Outcome, Outcome]]) -> dict[str, str]:
    def spread(values: list[float], unit: str = "") -> str:
        return f"{np.mean(values):+.1f}{unit} ({min(values):+.1f} to {max(values):+.1f})"

    points = [np.abs(few.budget - every.budget).max() for every, few in pairs]
    kept = [
        any(temporal_iou(episode, other) >= MATCHING_IOU for other in few.episodes)
        for every, few in pairs
        for episode in every.episodes
    ]

    def true_of_all(side: int) -> str:
        true = sum(pair[side].true_episodes for pair in pairs)
        return f"{true}/{sum(len(pair[side].episodes) for pair in pairs)}"

    return {
        "Pens": str(len(pairs)),
        "Looks a second": f"{np.mean([few.looks for _, few in pairs]) / SECONDS:.1f}",
        "Time budget, points off": f"{np.mean(points):.1f} (at most {max(points):.1f})",
        "Distance": spread([100 * (f.distance_px / e.distance_px - 1) for e, f in pairs], "%"),
        "IDF1, points": spread([100 * (few.idf1 - every.idf1) for every, few in pairs]),
        "Episodes kept": f"{sum(kept)}/{len(kept)}",
        "Real fights among every frame's episodes": true_of_all(0),
        "… among the default's": true_of_all(1),
    }


def _both(models: ModelSource, scenario: Scenario) -> tuple[Outcome, Outcome]:
    life = live(scenario)
    shots = map(Renderer(life).shot, filming.frame_times_s(scenario))
    with filming.recorded(life, shots) as (segment, truth):
        every, few = (
            filming.Film.of(life, filming.detections_in([segment], models, every_frame=all_), truth)
            for all_ in (True, False)
        )
    return _outcome(every, models), _outcome(few, models)


def _outcome(film: filming.Film, models: ModelSource) -> Outcome:
    frames = list[Frame]()
    report = analysed(film.life.scenario, film.detections, Pen(), models, frames.extend)
    spent_s = np.array([getattr(report.budget, f"{name}_s") for name in ACTIVITIES])
    fights = [event for event in film.life.events if event.kind == "fight"]
    return Outcome(
        len(frames),
        100 * spent_s / spent_s.sum(),
        sum(animal.distance_px for animal in report.animals),
        idf1(frames, film.truth),
        list(report.episodes),
        sum(any(temporal_iou(e, f) >= MATCHING_IOU for f in fights) for e in report.episodes),
    )
