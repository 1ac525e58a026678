"""The parts of the pen score, and when there is none. docs/welfare.md gives the formula."""

from collections.abc import Sequence

import numpy as np

from penwatch.clock import clock
from penwatch.storage.rows import Minutes, by_activity
from penwatch.v1.common_pb2 import FEEDING_AD_LIB, Pen
from penwatch.v1.welfare_pb2 import VERDICT_ABNORMAL, Animal, Report, ScorePart
from penwatch.welfare.feedings import judged_part
from penwatch.welfare.meals import FEWEST_ANIMALS

LEAST_OBSERVED_S = 240
LEAST_RESTING_S = 900
LEAST_GRAZING_S = 2 * 3600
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
    minutes: Minutes, pen: Pen, feedings: Sequence[range], animals: Sequence[Animal], fights: int
) -> list[ScorePart]:
    return [
        _grazing(minutes) if pen.feeding == FEEDING_AD_LIB else _feeding(minutes, feedings),
        _resting(minutes, feedings),
        _aggression(minutes, fights),
        _flags(animals),
    ]


def _points(value: float, worst: float, best: float) -> int:
    return round(100 * float(np.clip((value - worst) / (best - worst), 0, 1)))


def _feeding(minutes: Minutes, feedings: Sequence[range]) -> ScorePart:
    if not feedings:
        return ScorePart(name="feeding", finding="no feeding at a set time was seen")
    rows = np.concatenate([minutes.animals[judged_part(minutes.animals, f)] for f in feedings])
    share = rows["eating_s"].sum() / max(by_activity(rows, "s").sum(), 1e-9)
    finding = f"the pen ate {share:.0%} of the first minutes of feeding"
    return ScorePart(name="feeding", score=_points(share, 0.4, 0.8), finding=finding)


def _grazing(minutes: Minutes) -> ScorePart:
    if minutes.pen["observed_s"].sum() < LEAST_GRAZING_S:
        return ScorePart(
            name="feeding", finding=f"needs {LEAST_GRAZING_S // 3600} hours in an ad-lib pen"
        )
    share = minutes.animals["eating_s"].sum() / by_activity(minutes.animals, "s").sum()
    finding = f"the pen ate {share:.0%} of the time"
    return ScorePart(name="feeding", score=_points(share, 0.02, 0.08), finding=finding)


def resting(
    minutes: Minutes, feedings: Sequence[range], least_s: float
) -> tuple[float, float] | None:
    """Outside feedings: the share of time spent lying, and lying together."""
    feeding = [minute for minutes_of_one in feedings for minute in minutes_of_one]
    pen, rows = (
        table[~np.isin(table["minute"], feeding)] for table in (minutes.pen, minutes.animals)
    )
    if pen["observed_s"].sum() < least_s or not len(rows):
        return None
    return (
        rows["lying_s"].sum() / by_activity(rows, "s").sum(),
        pen["lying_together_s"].sum() / pen["observed_s"].sum(),
    )


def _resting(minutes: Minutes, feedings: Sequence[range]) -> ScorePart:
    if not (shares := resting(minutes, feedings, LEAST_RESTING_S)):
        return ScorePart(
            name="resting", finding=f"needs {LEAST_RESTING_S // 60} minutes outside feedings"
        )
    lying, together = shares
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
    finding = f"{flagged} of {len(verdicts)} assessed animals are flagged"
    return ScorePart(
        name="flagged animals", score=_points(flagged / len(verdicts), 0.3, 0), finding=finding
    )
