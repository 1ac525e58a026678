"""A registered pen's hours and days: adding one up, and showing one that may not be over."""

from collections.abc import Sequence

from penwatch.days import Days
from penwatch.setups import group_at, mean_head_count, setup_at
from penwatch.storage.rows import Minutes, by_activity, since
from penwatch.v1.common_pb2 import Episode, Pen
from penwatch.v1.history_pb2 import Period
from penwatch.v1.welfare_pb2 import Report
from penwatch.welfare.animals import budget
from penwatch.welfare.assessment import assess, estimated_head_count, share
from penwatch.welfare.tree import tree_of

Episodes = Sequence[tuple[str, Episode]]


def assess_pen(
    minutes: Minutes,
    episodes: Episodes,
    pen: Pen,
    span_s: tuple[float, float],
    days: Days,
    *,
    with_timeline: bool = False,
) -> Report:
    described = Pen()
    described.CopyFrom(setup_at(pen, span_s[1] - 1))
    described.head_count = round(mean_head_count(pen, *span_s))
    report = assess(
        minutes,
        episodes,
        described,
        span_s,
        tree_of(pen),
        days,
        say=days.hour_and_minute,
        with_timeline=with_timeline,
    )
    if not report.observed_s:
        report.no_score_reason = why_unseen(pen, span_s[1])
    return report


def why_unseen(pen: Pen, end_s: float) -> str:
    return "the pen was empty" if group_at(pen, end_s - 1).empty else "nothing was recorded"


def added_up(
    minutes: Minutes, episodes: Episodes, pen: Pen, start_s: float, end_s: float
) -> Period:
    observed_s = minutes.pen["observed_s"].sum()
    return Period(
        pen_id=pen.id,
        start_s=start_s,
        end_s=end_s,
        observed_s=observed_s,
        head_count=mean_head_count(pen, start_s, end_s) or estimated_head_count(minutes),
        budget=budget(by_activity(minutes.animals, "s").sum(0)),
        lying_together=share(minutes.pen["lying_together_s"].sum(), observed_s),
        fights=sum(start_s <= episode.start_s < end_s for _, episode in episodes),
        settling=any(
            g.since_s < end_s and g.settled_s > start_s and not g.empty for g in pen.groups
        ),
    )


def of_last_group(
    minutes: Minutes, episodes: Episodes, pen: Pen, span_s: tuple[float, float], days: Days
) -> Report:
    """The part of the span since the group last changed, as no judgement may mix two."""
    start_s = max(span_s[0], group_at(pen, span_s[1] - 1).since_s)
    fights = [pair for pair in episodes if start_s <= pair[1].start_s < span_s[1]]
    return assess_pen(since(minutes, start_s), fights, pen, (start_s, span_s[1]), days)


def scored(
    minutes: Minutes, episodes: Episodes, pen: Pen, span_s: tuple[float, float], days: Days
) -> Period:
    report, period = (
        of_last_group(minutes, episodes, pen, span_s, days),
        added_up(minutes, episodes, pen, *span_s),
    )
    score = report.score if report.HasField("score") else None
    period.MergeFrom(
        Period(
            score=score,
            no_score_reason=report.no_score_reason,
            parts=report.parts,
            advice=report.advice,
        )
    )
    return period


def as_of(period: Period, end_s: float, days: Days) -> Period:
    """Whatever was not observed by `end_s` is unknown."""
    period.end_s = max(end_s, period.start_s + period.observed_s)
    length_s, spent = period.end_s - period.start_s, period.budget
    period.local_start, period.unknown_s = (
        days.iso(period.start_s),
        max(length_s - period.observed_s, 0),
    )
    seen_s = spent.standing_s + spent.lying_s + spent.eating_s + spent.unknown_s
    period.coverage = share(seen_s, period.head_count * length_s)
    return period
