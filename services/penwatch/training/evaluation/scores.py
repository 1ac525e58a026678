"""A detector's results on labelled pictures, for each class."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import ACTIVITIES, UNKNOWN, main_states
from penwatch.boxes import intersection, sizes
from penwatch.inference.model import PARALLEL_CALLS
from penwatch.ingest.detector import Detections, Detector
from penwatch.training.classes import AGGRESSION, KINDS, SHEEP
from penwatch.training.evaluation.precision import IOUS, Curve, Matches, claims, match
from penwatch.training.example import NO_BOXES, Example

LOWEST_SCORE = 0.01
# The confusion matrix has these as rows, for the truth, and as columns, for the answer.
CONFUSED = (*KINDS[: SHEEP + 1], "nothing")


@dataclass(frozen=True)
class Evaluation:
    """`sheep` is every animal, whatever its activity. An activity with no label has no curve."""

    pictures: int
    curves: dict[str, Curve]
    min_scores: dict[str, float]
    confusion: NDArray[np.int64]

    def of(self, name: str) -> dict[str, Any]:
        curve, min_score = self.curves[name], self.min_scores[name]
        precision, recall, f1 = curve.scores_at(min_score)
        true, false = curve.counts_at(min_score)
        coco = curve.interpolated(101)
        return {
            **{"labels": curve.truths, "min_score": min_score, "true": true, "false": false},
            **{"precision": precision, "recall": recall, "f1": f1},
            **{"ap50": float(coco[0].mean()), "ap50_95": float(coco.mean())},
            "ap50_11_point": float(curve.interpolated(11)[0].mean()),
        }

    def mean(self) -> dict[str, float]:
        """Over the activities and aggression, with `sheep` for want of activities."""
        labelled = [name for name, curve in self.curves.items() if curve.truths]
        has_activities = any(name in ACTIVITIES for name in labelled)
        names = [name for name in labelled if not (name == "sheep" and has_activities)]
        rows = [self.of(name) for name in names]
        measures = ("precision", "recall", "f1", "ap50", "ap50_95", "ap50_11_point")
        return {key: fmean(row[key] for row in rows) for key in measures} if rows else {}


def evaluate[Item](
    detector: Detector,
    items: Iterable[Item],
    load: Callable[[Item], Example],
    min_score: float | None = None,
) -> Evaluation:
    settings = detector.manifest.settings
    min_scores = dict.fromkeys(KINDS[: SHEEP + 1], settings["min_score"])
    min_scores["aggression"] = settings["min_fight_score"]
    if min_score is not None:
        min_scores = dict.fromkeys(min_scores, min_score)

    def judge(item: Item) -> tuple[dict[str, Matches], NDArray[np.int64]]:
        example = load(item)
        found = detector.detect_picture(example.pixels, LOWEST_SCORE, LOWEST_SCORE)
        return match_classes(example, found), confusion(example, found, min_scores["sheep"])

    with ThreadPoolExecutor(PARALLEL_CALLS) as pool:
        matches, confusions = zip(*pool.map(judge, items), strict=True)
    curves = {
        name: Curve(pictures)
        for name in ("sheep", *ACTIVITIES, "aggression")
        if (pictures := [each[name] for each in matches if name in each])
    }
    curves = {name: c for name, c in curves.items() if c.truths or name not in ACTIVITIES}
    return Evaluation(len(matches), curves, min_scores, np.sum(confusions, axis=0))


def match_classes(example: Example, found: Detections) -> dict[str, Matches]:
    """An animal labelled only as a sheep counts neither for nor against any activity."""
    matches = {}
    if example.labels_animals:
        matches["sheep"] = match(found.boxes, found.scores, example.boxes, example.doubtful)
        labels, answers = main_states(example.activities), main_states(found.activities)
        regions = np.r_[example.doubtful, example.boxes[labels == UNKNOWN]]
        for index, name in enumerate(ACTIVITIES):
            boxes, scores = found.boxes[answers == index], found.scores[answers == index]
            matches[name] = match(boxes, scores, example.boxes[labels == index], regions)
    if example.fights is not None:
        matches[KINDS[AGGRESSION]] = match(
            found.fight_boxes, found.fight_scores, example.fights, NO_BOXES
        )
    return matches


def confusion(example: Example, found: Detections, min_score: float) -> NDArray[np.int64]:
    kept = found.scores >= min_score
    boxes, answers = found.boxes[kept], main_states(found.activities[kept])
    labels = np.r_[main_states(example.activities), -1]
    (claimed,) = claims(boxes, example.boxes, IOUS[:1])
    inside = intersection(boxes, example.doubtful).max(1, initial=0) / sizes(boxes).prod(1)
    counted = (claimed >= 0) | (inside < IOUS[0])
    counts = np.zeros((len(CONFUSED), len(CONFUSED)), np.int64)
    np.add.at(counts, (labels[claimed][counted], answers[counted]), 1)
    np.add.at(counts[:, -1], np.delete(labels[:-1], claimed[claimed >= 0]), 1)
    return counts
