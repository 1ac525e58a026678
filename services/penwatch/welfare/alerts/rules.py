"""What is worth an alert. docs/alerts.md has these rules, and what they were measured on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from penwatch.days import HOUR_S
from penwatch.setups import group_at, setup_at
from penwatch.v1 import common_pb2 as kinds
from penwatch.v1.common_pb2 import AlertKind, Episode, Pen, Thresholds
from penwatch.v1.history_pb2 import PenScore
from penwatch.v1.welfare_pb2 import Meal, Report

DEFAULTS = Thresholds(serious_fight_s=5, repeated_fights=6, score_drop=15, silent_s=600)
SERIOUS_CONFIDENCE = 0.6
# By default, a large pen may have one fight an hour for so many animals.
ANIMALS_FOR_A_FIGHT = 2
FEWEST_USUAL_DAYS = 2
# Animals are judged over this window. A feeding that its start cuts into would mislead, so only
# flags from its later part count.
WINDOW_S, FLAG_LASTS_S = 8 * HOUR_S, 6 * HOUR_S
# An incident is over when its cause has not been seen for this long.
QUIET_S = {
    kinds.ALERT_KIND_FIGHTING: 1800,
    kinds.ALERT_KIND_ABNORMAL: 14 * HOUR_S,
    kinds.ALERT_KIND_DOWNED: 600,
    kinds.ALERT_KIND_FALLING_SCORE: 6 * HOUR_S,
    kinds.ALERT_KIND_CAMERA_SILENT: 0,
    kinds.ALERT_KIND_CAMERA_MOVED: 0,
}
OF_CAMERAS = (kinds.ALERT_KIND_CAMERA_SILENT, kinds.ALERT_KIND_CAMERA_MOVED)


@dataclass(frozen=True)
class Finding:
    kind: AlertKind
    start_s: float
    seen_s: float
    summary: str
    box: Sequence[float] = ()
    track_ids: Sequence[int] = ()
    meal: Meal | None = None
    # The path of an episode, whose evidence the alert then shares.
    episode: str = ""


def threshold(pen: Pen, name: str) -> int:
    return getattr(pen.thresholds, name) or getattr(DEFAULTS, name)


def is_settling(pen: Pen, time_s: float) -> bool:
    return time_s < group_at(pen, time_s).settled_s


def fighting(pen: Pen, episode: Episode, in_the_hour: int, path: str) -> Finding | None:
    """`in_the_hour` counts this fight too."""
    length_s = episode.end_s - episode.start_s
    many = pen.thresholds.repeated_fights or max(
        DEFAULTS.repeated_fights, setup_at(pen, episode.start_s).head_count // ANIMALS_FOR_A_FIGHT
    )
    if in_the_hour >= many and not is_settling(pen, episode.start_s):
        summary = f"{in_the_hour} fights within an hour."
    elif length_s >= threshold(pen, "serious_fight_s") and episode.confidence >= SERIOUS_CONFIDENCE:
        summary = f"Animals {episode.track_a} and {episode.track_b} fought for {length_s:.0f} s."
    else:
        return None
    pair = (episode.track_a, episode.track_b)
    return Finding(
        kinds.ALERT_KIND_FIGHTING,
        episode.start_s,
        episode.end_s,
        summary,
        episode.box,
        pair,
        episode=path,
    )


def ailing(pen: Pen, report: Report) -> Iterator[Finding]:
    """From a report on the last WINDOW_S."""
    down = [place for place in report.downed if place.still_down]
    for place in down:
        summary = f"An animal {place.reason}. It may be cast or dead: go and look now."
        yield Finding(
            kinds.ALERT_KIND_DOWNED,
            place.start_s,
            place.end_s,
            summary,
            place.box,
            [place.track_id],
        )
    flagged = [
        animal
        for animal in report.animals
        if (animal.striking or pen.thresholds.every_flag)
        and report.end_s - FLAG_LASTS_S < animal.flagged.end_s < report.end_s + 60
        and not is_settling(pen, animal.flagged.end_s)
        and not any((p.run_id, p.track_id) == (animal.run_id, animal.track_id) for p in down)
    ]
    if flagged:
        last, *others = sorted(flagged, key=lambda animal: -animal.flagged.end_s)
        yield Finding(
            kinds.ALERT_KIND_ABNORMAL,
            last.flagged.start_s,
            last.flagged.end_s,
            f"Animal {last.track_id} needs a look: {last.reason}."
            + f" {len(others)} more may too." * bool(others),
            track_ids=[animal.track_id for animal in (last, *others)],
            meal=next((m for m in last.meals if m.start_s == last.flagged.start_s), None),
        )


def falling(pen: Pen, latest: PenScore) -> Iterator[Finding]:
    trend, period = latest.trend, latest.period
    if trend.days >= FEWEST_USUAL_DAYS and trend.usual - trend.score >= threshold(
        pen, "score_drop"
    ):
        worst = min((p for p in period.parts if p.HasField("score")), key=lambda part: part.score)
        summary = (
            f"The score is {trend.score}, and is usually {trend.usual}."
            f" Lowest is {worst.name}: {worst.finding}."
        )
        yield Finding(kinds.ALERT_KIND_FALLING_SCORE, period.start_s, period.end_s, summary)


def silent(camera_name: str, since_s: float, now_s: float, reason: str) -> Finding:
    summary = f"{camera_name} is giving no usable picture: {reason}."
    return Finding(kinds.ALERT_KIND_CAMERA_SILENT, since_s, now_s, summary)


def moved(camera_name: str, time_s: float) -> Finding:
    summary = (
        f"The view of {camera_name} has changed. Check its aim, its zones and its floor points."
    )
    return Finding(kinds.ALERT_KIND_CAMERA_MOVED, time_s, time_s, summary)
