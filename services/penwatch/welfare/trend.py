"""A pen's score against the same hours of earlier days."""

from collections.abc import Callable
from statistics import median

from penwatch.v1.welfare_pb2 import Report, Trend

DAY_S, MOST_DAYS = 86_400, 7
# An earlier day counts if it was watched for this share of the time that the latest was.
LEAST_OBSERVED = 0.5


def trend_of(report: Report, report_on: Callable[[float, float], Report]) -> Trend | None:
    start_s, end_s = max(report.start_s, report.end_s - DAY_S), report.end_s
    if end_s <= DAY_S:
        return None
    latest = report if start_s == report.start_s else report_on(start_s, end_s)
    if not latest.HasField("score"):
        return None
    shifts_s = [days * DAY_S for days in range(1, MOST_DAYS + 1) if days * DAY_S < end_s]
    earlier = [report_on(max(start_s - shift_s, 0), end_s - shift_s) for shift_s in shifts_s]
    scores = [
        day.score
        for day in earlier
        if day.HasField("score") and day.observed_s >= LEAST_OBSERVED * latest.observed_s
    ]
    return (
        Trend(score=latest.score, usual=round(median(scores)), days=len(scores)) if scores else None
    )
