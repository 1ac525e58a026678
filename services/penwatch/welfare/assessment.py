"""From stored minutes and episodes to the report on a pen."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from penwatch.clock import clock
from penwatch.days import Days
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
NOT_ENOUGH_DATA = "not enough data"


def assess(
    minutes: Minutes,
    episodes: Sequence[tuple[str, Episode]],
    pen: Pen,
    span_s: tuple[float, float],
    tree: Tree,
    days: Days | None,
    *,
    say: Callable[[float], str] | None = None,
    with_timeline: bool = True,
) -> Report:
    """`days` is None when the time of day is unknown. `say` words a time, by default as elapsed."""
    start_s, end_s = span_s
    say = say or (lambda time_s: clock(time_s - start_s))
    roster = Roster.of(minutes.animals)
    spent_s = by_activity(minutes.animals, "s").sum(0)
    observed_s = minutes.pen["observed_s"].sum()
    head_count = pen.head_count or estimated_head_count(minutes)
    timeline, strips = (
        timelines(minutes, roster, start_s, end_s)
        if with_timeline
        else (None, [""] * len(roster.keys))
    )
    report = Report(
        start_s=start_s,
        end_s=end_s,
        observed_s=observed_s,
        head_count=head_count,
        head_count_estimated=not pen.head_count,
        coverage=share(spent_s.sum(), head_count * (end_s - start_s)),
        visibility=share(spent_s.sum(), head_count * observed_s),
        budget=budget(spent_s),
        lying_together=share(minutes.pen["lying_together_s"].sum(), observed_s),
        animals=describe_animals(minutes.animals, roster, episodes, metres=pen.HasField("floor")),
        disturbances=_disturbances(minutes),
        episodes=[episode for _, episode in episodes],
        heat_map=HeatMap(columns=HEAT_GRID[1], animal_s=minutes.heat.ravel().tolist()),
        timeline=timeline,
    )
    report.no_score_reason = score.why_not_judgeable(report, minutes)
    for animal, strip in zip(report.animals, strips, strict=True):
        animal.timeline, animal.reason = strip, NOT_ENOUGH_DATA
    if report.no_score_reason:
        return report

    feedings = find_feedings(minutes, pen, days)
    report.feedings.extend(
        Span(start_s=60 * f.start, end_s=min(60 * f.stop, end_s)) for f in feedings
    )
    report.downed.extend(find_downed(minutes, feedings, head_count))
    judge_animals(report, minutes, roster, feedings, tree, say)
    parts = score.score_parts(minutes, pen, feedings, report.animals, len(episodes))
    points = [part.score for part in parts if part.HasField("score")]
    if len(points) >= score.FEWEST_PARTS:
        report.parts.extend(parts)
        report.score = round(fmean(points))
    else:
        report.no_score_reason = (
            f"a score needs a feeding, or {score.LEAST_RESTING_S // 60} minutes of usable video"
        )
    report.advice.extend(advise(report, minutes, feedings, say))
    return report


def estimated_head_count(minutes: Minutes) -> int:
    counts = minutes.pen["most_animals"]
    return math.ceil(np.quantile(counts, 0.75, method="nearest")) if len(counts) else 0


def _disturbances(minutes: Minutes) -> list[Disturbance]:
    found = spans(minutes.disturbed, "bits", minutes.disturbed["cause"], DISTURBANCE_BREAK_S, 1)
    return [
        Disturbance(start_s=start_s, end_s=end_s, cause=cause)
        for cause, start_s, end_s in found[found[:, 1].argsort(kind="stable")].tolist()
    ]


def share(part: float, whole: float) -> float:
    return min(part / whole, 1) if whole else 0
