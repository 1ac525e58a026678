"""Verdicts and time budgets against a simulated pen's truth."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import ACTIVITIES
from penwatch.boxes import overlap
from penwatch.frames import Frame
from penwatch.inference.source import ModelSource
from penwatch.simulator.detections import simulated_detections, true_boxes
from penwatch.simulator.kinds import Feeding
from penwatch.simulator.life import Life, live
from penwatch.simulator.scenario import Scenario
from penwatch.trials import filming
from penwatch.trials.chain import analysed
from penwatch.trials.truth import agreement
from penwatch.v1.common_pb2 import FEEDING_AD_LIB, FEEDING_TIMED, Pen
from penwatch.v1.welfare_pb2 import VERDICT_ABNORMAL, Budget, Report, Stretch

LONGEST_FILM_S = 900


@dataclass(frozen=True)
class Watched:
    life: Life
    report: Report
    counts: list[NDArray[np.int64]]  # for each minute, its `agreement`

    def animal_of(self, track: int, stretch: Stretch) -> int:
        minutes = self.counts[round(stretch.start_s / 60) : round(stretch.end_s / 60)]
        return int(np.sum([counts[track : track + 1].sum(0) for counts in minutes], 0).argmax())


def watched(scenario: Scenario, models: ModelSource, *, filmed: bool = True) -> Watched:
    """A long pen gets simulated detections. The services know only how it is fed."""
    if filmed and scenario.seconds <= LONGEST_FILM_S:
        film = filming.film(scenario, models)
        life, detections = film.life, iter(film.detections)
    else:
        life = live(scenario)
        detections = simulated_detections(life, scenario.fps)
    counts = []

    def compare(minute: list[Frame]) -> None:
        if sample := minute[:: math.ceil(scenario.fps)]:
            counts.append(agreement(sample, true_boxes(life, np.array([f.time_s for f in sample]))))

    pen = Pen(feeding=FEEDING_AD_LIB if scenario.feeding is Feeding.AD_LIB else FEEDING_TIMED)
    return Watched(life, analysed(scenario, detections, pen, models, compare), counts)


def illness_tally(pen: Watched) -> tuple[Counter[str], float, list[float]]:
    """Counts, and the error in points of the pen's time budget and of each judged animal's."""
    life, report = pen.life, pen.report
    activities = life.activities(np.arange(life.scenario.seconds))
    downed = [place for place in report.downed if place.still_down]
    down = {
        overlap(
            np.array([place.box]),
            true_boxes(life, np.array([(place.start_s + place.end_s) / 2]))[0],
        )
        .argmax()
        .item()
        for place in downed
    }
    judged, flagged, errors = set(down), set(down), []
    for track in report.animals:
        for stretch in (stretch for stretch in track.stretches if stretch.judged):
            animal = pen.animal_of(track.track_id, stretch)
            judged.add(animal)
            if track.verdict == VERDICT_ABNORMAL and all(
                p.track_id != track.track_id for p in downed
            ):
                flagged.add(animal)
            errors.append(
                _error(
                    stretch.budget, activities[int(stretch.start_s) : int(stretch.end_s), animal]
                )
            )
    tally = Counter(pens=1)
    for animal in range(life.scenario.animals):
        for kind in ("ill", life.illness[animal]) if animal in life.illness else ("healthy",):
            tally[kind] += 1
            tally[f"{kind}_flagged"] += animal in flagged
            tally[f"{kind}_unknown"] += animal not in judged
            tally[f"{kind}_down"] += animal in down
    return tally, _error(report.budget, activities), errors


def _error(budget: Budget, activities: NDArray[np.int64]) -> float:
    spent_s = np.array([getattr(budget, f"{name}_s") for name in ACTIVITIES])
    truth = np.bincount(activities.ravel(), minlength=len(ACTIVITIES)) / activities.size
    return 100 * np.abs(spent_s / max(spent_s.sum(), 1e-9) - truth).max()
