"""The life of a pen's alerts: one for each incident, which opens, is acknowledged and resolves."""

import math
import secrets
from collections.abc import Iterable, Sequence

import numpy as np

from penwatch.boxes import overlap
from penwatch.names import farm_of
from penwatch.setups import copy_fields
from penwatch.storage.store import Tables
from penwatch.v1 import alerts_pb2 as api
from penwatch.v1.alerts_pb2 import Alert
from penwatch.v1.common_pb2 import (
    ALERT_KIND_CAMERA_SILENT,
    ALERT_KIND_DOWNED,
    ALERT_KIND_FIGHTING,
    AlertKind,
    Model,
    Pen,
)
from penwatch.v1.registry_pb2 import Camera
from penwatch.welfare.alerts.notices import announce
from penwatch.welfare.alerts.rules import OF_CAMERAS, QUIET_S, Finding
from penwatch.welfare.exhibits import SHOWN, Exhibits

LATE_S, SAME_PLACE_IOU = 600, 0.3
UNRESOLVED = [api.ALERT_STATE_OPEN, api.ALERT_STATE_ACKNOWLEDGED]
# So that animals which lie down in turn, or a faulty sender, cannot fill the inbox.
MOST_OF_A_KIND = 20


class Incidents:
    """The pen must be locked."""

    def __init__(self, db: Tables, pen: Pen, now_s: float) -> None:
        self._db, self._pen, self._now_s = db, pen, now_s

    def unresolved(self, kind: AlertKind | None = None) -> list[Alert]:
        return self._db.alerts.all(
            pen_id=self._pen.id, kind=kind, state=UNRESOLVED, order="start_s"
        )

    def report(
        self,
        finding: Finding,
        camera_id: str,
        models: Iterable[Model],
        exhibits: Exhibits,
        *,
        late: bool = False,
    ) -> None:
        """Opens an alert, unless the finding is more of an incident that has one."""
        since = slice(finding.start_s - QUIET_S[finding.kind], None)
        recent = self._db.alerts.all(
            pen_id=self._pen.id, kind=finding.kind, seen_s=since, order="-start_s"
        )
        going_on = self.unresolved(finding.kind)
        if alert := next((a for a in going_on + recent if _explains(a, finding, camera_id)), None):
            self._restore_evidence(alert, finding)
            if finding.seen_s >= alert.seen_s and alert.state in UNRESOLVED:
                _describe(alert, finding)
            alert.seen_s = max(alert.seen_s, finding.seen_s)
            self._db.alerts.store(alert)
        elif len(going_on) < MOST_OF_A_KIND or finding.kind == ALERT_KIND_FIGHTING:
            self._open(finding, camera_id, models, exhibits, late)

    def acknowledge(self, alert: Alert, by: str) -> None:
        if not alert.acknowledged_s:
            alert.acknowledged_s, alert.acknowledged_by = self._now_s, by
            if alert.state == api.ALERT_STATE_OPEN:
                alert.state = api.ALERT_STATE_ACKNOWLEDGED
            self._tell(alert, api.CHANGE_ACKNOWLEDGED, hold=False)

    def resolve(self, alert: Alert, by: str = "") -> None:
        if alert.state in UNRESOLVED:
            alert.state, alert.resolved_s, alert.resolved_by = (
                api.ALERT_STATE_RESOLVED,
                self._now_s,
                by,
            )
            together = not by and (alert.late or alert.kind == ALERT_KIND_CAMERA_SILENT)
            self._tell(alert, api.CHANGE_RESOLVED, hold=together)

    def resolve_quiet(self, kinds: Sequence[AlertKind], watched_until_s: float) -> None:
        for alert in self.unresolved():
            if alert.kind in kinds and watched_until_s - alert.seen_s > QUIET_S[alert.kind]:
                self.resolve(alert)

    def unmute(self, alert: Alert) -> None:
        """One that outlasts its snooze, or its camera's trial, is announced as if it were new."""
        on_trial, snoozed = self._muting(alert)
        if (alert.on_trial or alert.snoozed) and not (on_trial or snoozed):
            alert.on_trial = alert.snoozed = False
            self._tell(alert, api.CHANGE_OPENED, hold=alert.late)

    def _open(
        self,
        finding: Finding,
        camera_id: str,
        models: Iterable[Model],
        exhibits: Exhibits,
        late: bool,
    ) -> None:
        alert = Alert(
            id=f"{self._pen.id}/{secrets.token_hex(6)}",
            pen_id=self._pen.id,
            pen_name=self._pen.name or self._pen.id,
            camera_id=camera_id,
            kind=finding.kind,
            state=api.ALERT_STATE_OPEN,
            start_s=finding.start_s,
            seen_s=finding.seen_s,
            opened_s=self._now_s,
            late=late,
            models=models,
        )
        path = finding.episode or alert.id
        alert.snapshot.id, alert.clip.id = f"{path}.jpg", f"{path}.mp4"
        _describe(alert, finding)
        if not finding.episode:
            exhibits.for_alert(self._db, alert, self._now_s)
        alert.on_trial, alert.snoozed = self._muting(alert)
        self._tell(
            alert, api.CHANGE_OPENED, hold=alert.late or alert.kind == ALERT_KIND_CAMERA_SILENT
        )

    def _restore_evidence(self, alert: Alert, finding: Finding) -> None:
        """When its minutes were voided or replaced, the fight's new recording stands in."""
        if finding.episode and not self._db.evidence.first(
            "id", id=[alert.snapshot.id, alert.clip.id], stored_s=SHOWN
        ):
            ids = alert.snapshot.id, alert.clip.id = [
                f"{finding.episode}.{s}" for s in ("jpg", "mp4")
            ]
            self._db.evidence.update({"kept": bool(alert.label)}, id=ids)
            _describe(alert, finding)

    def _muting(self, alert: Alert) -> tuple[bool, bool]:
        camera = self._db.cameras.find(alert.camera_id) or Camera(on_trial=alert.on_trial)
        return (
            camera.on_trial and alert.kind not in OF_CAMERAS,
            any(s.kind == alert.kind and s.until_s > self._now_s for s in self._pen.snoozes),
        )

    def _tell(self, alert: Alert, change: api.Change, *, hold: bool) -> None:
        """A held one waits for the farm's next digest, which shows it as it is by then."""
        self._db.alerts.store(alert, held_s=self._now_s * hold)
        if not hold:
            announce(self._db, farm_of(alert.id), change, [alert], self._now_s)


def _describe(alert: Alert, finding: Finding) -> None:
    """The box and the tracks stay those of its snapshot."""
    alert.summary = finding.summary
    if not alert.track_ids or alert.snapshot.id == f"{finding.episode}.jpg":
        shown = Alert(box=finding.box, track_ids=finding.track_ids, meal=finding.meal)
        copy_fields(shown, alert, ["box", "track_ids", "meal"])
    elif finding.episode:
        alert.summary += " The pictures are of an earlier fight."


def _explains(alert: Alert, finding: Finding, camera_id: str) -> bool:
    quiet_s = QUIET_S[alert.kind]
    ends_s = alert.seen_s + quiet_s
    if alert.state not in UNRESOLVED:
        ends_s = min(ends_s, alert.resolved_s)
    elif alert.kind != ALERT_KIND_FIGHTING:
        ends_s = math.inf
    if alert.kind in OF_CAMERAS and alert.camera_id != camera_id:
        return False
    if (
        alert.kind == ALERT_KIND_DOWNED
        and overlap(np.array([alert.box]), np.array([finding.box])) < SAME_PLACE_IOU
    ):
        return False
    return finding.seen_s >= alert.start_s - quiet_s and finding.start_s <= ends_s
