"""The shipped LSTM's lessons: simulated pens, through the real detector and a simulated one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from penwatch.boxes import Floats
from penwatch.frames import Frame
from penwatch.inference.source import ModelSource
from penwatch.sequence.paths import Grid
from penwatch.simulator.life import Life, live
from penwatch.simulator.scenario import Scenario
from penwatch.tracking.settings import Settings
from penwatch.training.aggression.lessons import Lesson, lesson_of
from penwatch.training.aggression.recordings import Labelled, Span
from penwatch.trials import filming
from penwatch.trials.scenarios import FIRST_TRAINING_SEED, in_parallel, lively, quarrelsome
from penwatch.trials.truth import agreement, track_all, tracks_without_pixels

# Filming is dear, so only the first pens are. The others vary the frame rate and the jitter.
FILMED_SHARE = 0.4
BASELINE_PENS_FOR_EACH = 4


def simulated_lesson(grid: Grid, pens: int, number: int) -> Lesson:
    scenario = lively(FIRST_TRAINING_SEED + number)
    if number >= FILMED_SHARE * pens:
        return lesson_of(unfilmed(number), grid)
    return lesson_of(filmed(scenario), grid)


def simulated_parts(first_seed: int, pens: int) -> tuple[list[Labelled], list[Labelled]]:
    """Pens with simulated detections for baselines to learn from, and filmed ones to score on."""
    return (
        in_parallel(_for_baselines, range(BASELINE_PENS_FOR_EACH * pens)),
        in_parallel(filmed, map(quarrelsome, range(first_seed, first_seed + pens))),
    )


def _for_baselines(number: int) -> Labelled:
    life = live(lively(FIRST_TRAINING_SEED + number))
    return labelled_pen(life, *tracks_without_pixels(life, life.scenario.fps, 1))


def filmed(scenario: Scenario) -> Labelled:
    film = filming.film(scenario, ModelSource())
    frames = track_all(film.detections, Settings.load(), size=scenario.size)
    return labelled_pen(film.life, frames, film.truth)


def unfilmed(number: int) -> Labelled:
    scenario = lively(FIRST_TRAINING_SEED + number)
    life, rng = live(replace(scenario, animals=min(scenario.animals, 12))), scenario.rng("windows")
    fps, faultiness = int(rng.choice([2, 3, 5, 10, 10, 25])), max(rng.uniform(-0.4, 1.6), 0)
    return labelled_pen(life, *tracks_without_pixels(life, fps, faultiness))


def labelled_pen(life: Life, frames: Sequence[Frame], truth: Floats) -> Labelled:
    """Each second of a fight goes to the tracks that are on its animals then."""
    times_s, fights = np.array([frame.time_s for frame in frames]), []
    for event in (event for event in life.events if event.kind == "fight"):
        for second in range(int(event.start_s), int(event.end_s) + 1):
            during = slice(*times_s.searchsorted([second - 1, second + 2]))
            tracks = agreement(frames[during], truth[during], 0.3)[:, list(event.animals)].argmax(0)
            # Track 0 is nobody, and neither is -1: a fighter with no track makes no pair guilty.
            pair = frozenset(tracks.tolist() if tracks[0] != tracks[1] else (0, -1))
            fights.append(Span(max(event.start_s, second), min(event.end_s, second + 1), pair))
    return Labelled(frames, fights)
