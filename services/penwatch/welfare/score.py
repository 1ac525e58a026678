"""The parts of the pen score, and when there is none. docs/welfare.md gives the formula."""

from collections.abc import Sequence

import numpy as np

from penwatch.clock import clock
from penwatch.storage.rows import Minutes, by_activity
from penwatch.v1.welfare_pb2 import VERDICT_ABNORMAL, Animal, Report, ScorePart
from penwatch.welfare.feedings import FEWEST_ANIMALS, judged_part

LEAST_OBSERVED_S = 240
LEAST_RESTING_S = 900
LEAST_VISIBILITY = 0.6
LEAST_MEAN_SCORE = 0.5
MOST_VIEW_MOVING = 0.25
MOST_UNKNOWN = 0.1
FEWEST_PARTS = 2


def why_not_judgeable(report: Report, minutes: Minutes) -> str:
    """Empty when there is enough, seen well enough, to pass any judgement."""
    animal_s = by_activity(minutes.animals, "s").sum()
    if not report.observed_s:
        return "the picture was black or blocked throughout"
    if not animal_s:
        return "no animals were seen"
    if report.budget.unknown_s > MOST_UNKNOWN * animal_s:
        return "the detector does not tell what the animals are doing"
    if report.observed_s < LEAST_OBSERVED_S:
        have, need = clock(report.observed_s), clock(LEAST_OBSERVED_S)
        return f"there is {have} of usable video, and a score needs {need}"
    if report.head_count < FEWEST_ANIMALS:
        return f"a score needs at least {FEWEST_ANIMALS} animals"
    if report.visibility < LEAST_VISIBILITY:
        return (
            f"on average {report.visibility:.0%} of {report.head_count} animals were in view,"
            f" and a score needs {LEAST_VISIBILITY:.0%}"
        )
    if minutes.pen["score_s"].sum() < LEAST_MEAN_SCORE * animal_s:
        return "the detector was unsure of what it saw"
    if minutes.pen["view_moving_s"].sum() > MOST_VIEW_MOVING * report.observed_s:
        return "the camera kept moving, and a score needs a fixed one"
    return ""


def score_parts(
    minutes: Minutes, feedings: Sequence[range], animals: Sequence[Animal], fights: int
) -> list[ScorePart]:
    return [
        _feeding(minutes, feedings),
        _resting(minutes, feedings),
        _aggression(minutes, fights),
        _flags(animals),
    ]


def _points(value: float, worst: float, best: float) -> int:
    return round(100 * float(np.clip((value - worst) / (best - worst), 0, 1)))


def _feeding(minutes: Minutes, feedings: Sequence[range]) -> ScorePart:
    if not feedings:
        return ScorePart(name="feeding", finding="no feeding at a set time was seen")
    rows = minutes.animals[np.any([judged_part(minutes.animals, f) for f in feedings], axis=0)]
    share = rows["eating_s"].sum() / by_activity(rows, "s").sum()
    finding = f"the pen ate {share:.0%} of the first minutes of feeding"
    return ScorePart(name="feeding", score=_points(share, 0.4, 0.8), finding=finding)


def _resting(minutes: Minutes, feedings: Sequence[range]) -> ScorePart:
    feeding = [minute for minutes_of_one in feedings for minute in minutes_of_one]
    pen, rows = (
        table[~np.isin(table["minute"], feeding)] for table in (minutes.pen, minutes.animals)
    )
    if pen["observed_s"].sum() < LEAST_RESTING_S or not len(rows):
        return ScorePart(
            name="resting", finding=f"needs {LEAST_RESTING_S // 60} minutes outside feedings"
        )
    lying = rows["lying_s"].sum() / by_activity(rows, "s").sum()
    together = pen["lying_together_s"].sum() / pen["observed_s"].sum()
    return ScorePart(
        name="resting",
        score=round((_points(lying, 0.1, 0.5) + _points(together, 0.05, 0.3)) / 2),
        finding=f"outside feedings they lay {lying:.0%} of the time, and {together:.0%} together",
    )


def _aggression(minutes: Minutes, fights: int) -> ScorePart:
    rate = 3600 * fights / by_activity(minutes.animals, "s").sum()
    finding = f"{fights} {'fight' if fights == 1 else 'fights'}, or {rate:.1f} for each animal-hour"
    return ScorePart(name="aggression", score=_points(rate, 6, 0), finding=finding)


def _flags(animals: Sequence[Animal]) -> ScorePart:
    verdicts = [animal.verdict for animal in animals if animal.verdict]
    if not verdicts:
        return ScorePart(
            name="flagged animals", finding="no animal could be compared with its pen-mates"
        )
    flagged = verdicts.count(VERDICT_ABNORMAL)
    finding = f"{flagged} of {len(verdicts)} assessed animals fed abnormally"
    return ScorePart(
        name="flagged animals", score=_points(flagged / len(verdicts), 0.3, 0), finding=finding
    )
