"""Which pen to walk to first, and why."""

from collections import defaultdict
from typing import Any

from penwatch.camera_status import current_status
from penwatch.days import HOUR_S
from penwatch.setups import group_at
from penwatch.storage.store import Tables
from penwatch.v1 import common_pb2 as kinds
from penwatch.v1 import live_pb2 as api
from penwatch.v1.alerts_pb2 import ALERT_STATE_OPEN, Alert
from penwatch.v1.common_pb2 import Pen
from penwatch.v1.history_pb2 import PenScore
from penwatch.v1.registry_pb2 import CAMERA_STATE_LIVE, Camera
from penwatch.v1.welfare_pb2 import VERDICT_ABNORMAL, Animal, Report
from penwatch.welfare.alerts.incidents import UNRESOLVED
from penwatch.welfare.alerts.rules import OF_CAMERAS

# Gravest first.
KINDS = (
    kinds.ALERT_KIND_DOWNED,
    kinds.ALERT_KIND_FIGHTING,
    kinds.ALERT_KIND_ABNORMAL,
    kinds.ALERT_KIND_FALLING_SCORE,
    *OF_CAMERAS,
)
LOW_SCORE, STALE_S, MOST_ANIMALS = 60, 2 * HOUR_S, 100


def present(report: Report, run_id: str) -> list[Animal]:
    """What is kept with a pen's score: the flagged tracks, then those of the run seen last."""
    kept = sorted(
        (a for a in report.animals if a.run_id == run_id or a.verdict == VERDICT_ABNORMAL),
        key=lambda a: (a.verdict != VERDICT_ABNORMAL, -a.stretches[-1].end_s),
    )
    names = ("run_id", "track_id", "budget", "fights", "verdict", "reason", "identity_confidence")
    return [Animal(**{name: getattr(a, name) for name in names}) for a in kept[:MOST_ANIMALS]]


def standings(db: Tables, where: dict[str, Any], now_s: float) -> list[api.Standing]:
    """Worst first. It takes four queries, however many pens there are."""
    of_pens: dict[str, Any] = {"id": where.get("pen_id"), "farm_id": where.get("farm_id")}
    scores = {row.id: db.scores.parsed(row) for row in db.scores.select(**of_pens)}
    alerts, cameras = defaultdict[str, list[Alert]](list), defaultdict[str, list[Camera]](list)
    for alert in sorted(db.alerts.all(state=UNRESOLVED, **where), key=_gravity):
        alerts[alert.pen_id].append(alert)
    for row in db.cameras.select("pen_id body status", order="id", **where):
        camera = db.cameras.parsed(row)
        camera.status.CopyFrom(current_status(camera, row.status, now_s))
        cameras[row.pen_id].append(camera)
    found = (
        _standing(pen, scores.get(pen.id), alerts[pen.id], cameras[pen.id], now_s)
        for pen in db.pens.all(**of_pens)
    )
    return sorted(found, key=_rank)


def _gravity(alert: Alert) -> tuple[bool, bool, int, float]:
    return alert.state != ALERT_STATE_OPEN, alert.snoozed, KINDS.index(alert.kind), -alert.seen_s


def _rank(standing: api.Standing) -> tuple[Any, ...]:
    period = standing.score.period
    return (
        standing.urgency,
        _gravity(standing.alerts[0])[:3] if standing.alerts else (True, True, len(KINDS)),
        period.score if period.HasField("score") else 101,
        standing.pen_id,
    )


def _standing(
    pen: Pen, score: PenScore | None, alerts: list[Alert], cameras: list[Camera], now_s: float
) -> api.Standing:
    group = group_at(pen, now_s)
    standing = api.Standing(pen_id=pen.id, pen_name=pen.name, alerts=alerts, cameras=cameras)
    if score and score.period.end_s > group.since_s:
        standing.score.CopyFrom(score)
        standing.stale = now_s - score.period.end_s > STALE_S
    if not group.empty:
        standing.down_camera_ids.extend(c.id for c in cameras if _is_down(c))
    standing.urgency, standing.reason = _why(standing, empty=group.empty)
    return standing


def _is_down(camera: Camera) -> bool:
    """One that has only ever had uploads is not expected to be live."""
    expected = not camera.paused and bool(camera.url or camera.status.last_frame_s)
    return expected and camera.status.state != CAMERA_STATE_LIVE


def _why(standing: api.Standing, *, empty: bool) -> tuple[api.Urgency, str]:
    period, alerts = standing.score.period, standing.alerts
    of_animals = [alert for alert in alerts if alert.kind not in OF_CAMERAS]
    if of_animals:
        first = of_animals[0]
        unanswered = first.state == ALERT_STATE_OPEN and not first.snoozed
        return api.URGENCY_GO if unanswered else api.URGENCY_WATCH, first.summary
    if empty:
        return api.URGENCY_EMPTY, "The pen is empty."
    if not standing.stale:
        for animal in standing.score.animals:
            if animal.verdict == VERDICT_ABNORMAL:
                return api.URGENCY_WATCH, f"Animal {animal.track_id} is flagged: {animal.reason}."
        if period.HasField("score") and period.score < LOW_SCORE:
            worst = min((p for p in period.parts if p.HasField("score")), key=lambda p: p.score)
            return api.URGENCY_WATCH, f"The score is low. Lowest is {worst.name}: {worst.finding}."
    if unknown := _why_unknown(standing):
        return api.URGENCY_UNKNOWN, unknown
    return api.URGENCY_FINE, "Nothing needs a look."


def _why_unknown(standing: api.Standing) -> str:
    period = standing.score.period
    scoring = next((camera for camera in standing.cameras if not camera.pictures_only), None)
    if not scoring:
        return "The pen has no scoring camera."
    if scoring.paused or scoring.id in standing.down_camera_ids:
        return f"{scoring.name or scoring.id} is not being watched: {scoring.status.reason}."
    if moved := next((a for a in standing.alerts if a.camera_id == scoring.id), None):
        return moved.summary
    if standing.stale:
        return f"Nothing was recorded in the last {STALE_S // HOUR_S} hours."
    if not period.HasField("score"):
        return f"No score yet: {period.no_score_reason or 'nothing has been judged'}."
    return ""
