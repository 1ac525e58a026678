"""From stored minutes and episodes to the report on a pen."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from penwatch.storage.rows import HEAT_GRID, Minutes, by_activity
from penwatch.v1.common_pb2 import Disturbance, Episode, Pen
from penwatch.v1.welfare_pb2 import HeatMap, Report, Span
from penwatch.welfare import score
from penwatch.welfare.advice import advise
from penwatch.welfare.animals import budget, describe_animals
from penwatch.welfare.bouts import spans
from penwatch.welfare.downed import find_downed
from penwatch.welfare.feedings import find_feedings
from penwatch.welfare.roster import Roster
from penwatch.welfare.timeline import timelines
from penwatch.welfare.tree import Tree
from penwatch.welfare.verdicts import judge_animals

DISTURBANCE_BREAK_S = 10


def assess(
    minutes: Minutes,
    episodes: Sequence[tuple[str, Episode]],
    pen: Pen,
    span_s: tuple[float, float],
    tree: Tree,
    day_time_s: float | None,
) -> Report:
    start_s, end_s = span_s
    roster = Roster.of(minutes.animals)
    spent_s = by_activity(minutes.animals, "s").sum(0)
    observed_s = minutes.pen["observed_s"].sum()
    counts = minutes.pen["most_animals"]
    head_count = pen.head_count or (
        math.ceil(np.quantile(counts, 0.75, method="nearest")) if len(counts) else 0
    )
    timeline, strips = timelines(minutes, roster, start_s, end_s)
    report = Report(
        start_s=start_s,
        end_s=end_s,
        observed_s=observed_s,
        head_count=head_count,
        head_count_estimated=not pen.head_count,
        coverage=_share(spent_s.sum(), head_count * (end_s - start_s)),
        visibility=_share(spent_s.sum(), head_count * observed_s),
        budget=budget(spent_s),
        lying_together=_share(minutes.pen["lying_together_s"].sum(), observed_s),
        animals=describe_animals(minutes.animals, roster, episodes, metres=pen.HasField("floor")),
        disturbances=_disturbances(minutes),
        episodes=[episode for _, episode in episodes],
        heat_map=HeatMap(columns=HEAT_GRID[1], animal_s=minutes.heat.ravel().tolist()),
        timeline=timeline,
    )
    report.no_score_reason = score.why_not_judgeable(report, minutes)
    for animal, strip in zip(report.animals, strips, strict=True):
        animal.timeline, animal.reason = strip, "not enough data"
    if report.no_score_reason:
        return report

    feedings = find_feedings(minutes, pen, day_time_s)
    report.feedings.extend(
        Span(start_s=60 * f.start, end_s=min(60 * f.stop, end_s)) for f in feedings
    )
    report.downed.extend(find_downed(minutes, feedings, head_count))
    judge_animals(report, minutes, roster, feedings, tree)
    parts = score.score_parts(minutes, pen, feedings, report.animals, len(episodes))
    points = [part.score for part in parts if part.HasField("score")]
    if len(points) >= score.FEWEST_PARTS:
        report.parts.extend(parts)
        report.score = round(fmean(points))
    else:
        report.no_score_reason = (
            f"a score needs a feeding, or {score.LEAST_RESTING_S // 60} minutes of usable video"
        )
    report.advice.extend(advise(report, minutes, feedings))
    return report


def _disturbances(minutes: Minutes) -> list[Disturbance]:
    found = spans(minutes.disturbed, "bits", minutes.disturbed["cause"], DISTURBANCE_BREAK_S, 1)
    return [
        Disturbance(start_s=start_s, end_s=end_s, cause=cause)
        for cause, start_s, end_s in found[found[:, 1].argsort(kind="stable")].tolist()
    ]


def _share(part: float, whole: float) -> float:
    return min(part / whole, 1) if whole else 0
