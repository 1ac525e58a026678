"""A pen's score against the same hours of earlier days."""

from collections.abc import Callable
from statistics import median

from penwatch.days import DAY_S, Days
from penwatch.v1.welfare_pb2 import Report, Trend

MOST_DAYS = 7
# An earlier day counts if it was watched for this share of the time that the latest was.
LEAST_OBSERVED = 0.5


def trend_of(
    report: Report, report_on: Callable[[float, float], Report], days: Days, since_s: float
) -> Trend | None:
    """Nothing before `since_s` counts as usual."""
    start_s, end_s = max(report.start_s, report.end_s - DAY_S), report.end_s
    if days.earlier(end_s, 1) <= since_s:
        return None
    latest = report if start_s == report.start_s else report_on(start_s, end_s)
    if not latest.HasField("score"):
        return None
    spans_s = ((days.earlier(start_s, n), days.earlier(end_s, n)) for n in range(1, MOST_DAYS + 1))
    earlier = [report_on(max(first, since_s), last) for first, last in spans_s if last > since_s]
    scores = [
        day.score
        for day in earlier
        if day.HasField("score") and day.observed_s >= LEAST_OBSERVED * latest.observed_s
    ]
    return (
        Trend(score=latest.score, usual=round(median(scores)), days=len(scores)) if scores else None
    )
