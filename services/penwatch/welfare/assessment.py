"""From stored minutes and episodes to the report on a pen."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from penwatch.storage.rows import HEAT_GRID, Minutes, by_activity
from penwatch.v1.common_pb2 import FEEDING_AD_LIB, FEEDING_TIMED, Episode, Pen
from penwatch.v1.welfare_pb2 import HeatMap, Report, Span
from penwatch.welfare import score
from penwatch.welfare.animals import Roster, budget, describe_animals, judge_animals
from penwatch.welfare.feedings import find_feedings
from penwatch.welfare.timeline import timelines
from penwatch.welfare.tree import Tree


def assess(
    minutes: Minutes,
    episodes: Sequence[tuple[str, Episode]],
    pen: Pen,
    start_s: float,
    end_s: float,
    tree: Tree,
) -> Report:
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
        animals=describe_animals(minutes.animals, roster, episodes),
        episodes=[episode for _, episode in episodes],
        heat_map=HeatMap(columns=HEAT_GRID[1], animal_s=minutes.heat.ravel().tolist()),
        timeline=timeline,
    )
    report.no_score_reason = score.why_not_judgeable(report, minutes)
    for animal, strip in zip(report.animals, strips, strict=True):
        animal.timeline = strip
        animal.reason = (
            "not enough data" if report.no_score_reason else "no feeding at a set time was seen"
        )
    if report.no_score_reason:
        return report

    feedings = (
        []
        if pen.feeding == FEEDING_AD_LIB
        else find_feedings(minutes, timed=pen.feeding == FEEDING_TIMED)
    )
    report.feedings.extend(
        Span(start_s=60 * f.start, end_s=min(60 * f.stop, end_s)) for f in feedings
    )
    if feedings:
        judge_animals(report.animals, minutes, roster, feedings, tree)
    parts = score.score_parts(minutes, feedings, report.animals, len(episodes))
    points = [part.score for part in parts if part.HasField("score")]
    if len(points) >= score.FEWEST_PARTS:
        report.parts.extend(parts)
        report.score = round(fmean(points))
    else:
        report.no_score_reason = (
            f"a score needs a feeding, or {score.LEAST_RESTING_S // 60} minutes of usable video"
        )
    return report


def _share(part: float, whole: float) -> float:
    return min(part / whole, 1) if whole else 0
