"""What time alone does to alerts: cameras fall silent, snoozes run out and digests are due."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from penwatch.camera_status import current_status
from penwatch.errors import NotFoundError
from penwatch.names import farm_of, pen_of
from penwatch.setups import group_at
from penwatch.storage.store import Store, Tables
from penwatch.v1 import alerts_pb2 as api
from penwatch.v1.common_pb2 import ALERT_KIND_CAMERA_SILENT, ALERT_KIND_FIGHTING, Pen
from penwatch.welfare.alerts import rules
from penwatch.welfare.alerts.incidents import UNRESOLVED, Incidents
from penwatch.welfare.alerts.notices import announce
from penwatch.welfare.exhibits import Exhibits

EVERY_S = 5
# A digest goes when nothing has come for it lately, or when it has waited too long.
DIGEST_AFTER_S, LONGEST_LATE_HOLD_S, LONGEST_HOLD_S = 20, 3600, 120


class Rounds:
    def __init__(
        self, store: Store, exhibits: Exhibits, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._exhibits, self._clock = store, exhibits, clock

    def make_round(self) -> None:
        now_s = self._clock()
        if not self._store.claim("rounds", now_s, EVERY_S):
            return
        with self._store.reading() as db:
            pens = {pen.id: pen for pen in db.pens.all()}
            findings = dict(_silences(db, pens, now_s))
            going_on, cameras = db.alerts.all(state=UNRESOLVED), {c.id: c for c in db.cameras.all()}
        told = {alert.camera_id for alert in going_on if alert.kind == ALERT_KIND_CAMERA_SILENT}
        for camera_id in findings.keys() - told:
            with (
                suppress(NotFoundError),
                self._incidents(pen_of(camera_id), now_s) as (_, incidents),
            ):
                incidents.report(findings[camera_id], camera_id, (), self._exhibits)
        for alert in going_on:
            pen, camera = pens.get(alert.pen_id, Pen()), cameras.get(alert.camera_id)
            if alert.kind == ALERT_KIND_CAMERA_SILENT:
                over = alert.camera_id not in findings
            elif alert.kind in rules.OF_CAMERAS:
                over = camera is None
            else:
                over = group_at(pen, now_s).since_s >= alert.seen_s or (
                    alert.kind == ALERT_KIND_FIGHTING
                    and now_s - alert.seen_s > rules.QUIET_S[alert.kind]
                )
            muted = (alert.on_trial and camera and camera.on_trial) or any(
                snooze.kind == alert.kind and snooze.until_s > now_s for snooze in pen.snoozes
            )
            if over or ((alert.on_trial or alert.snoozed) and not muted):
                self._update(alert, now_s, over=over)
        self._send_digests(now_s)

    @contextmanager
    def _incidents(self, pen_id: str, now_s: float) -> Iterator[tuple[Tables, Incidents]]:
        with self._store.writing() as db:
            yield db, Incidents(db, db.pens.get(db.lock_pen(pen_id).pen_id), now_s)

    def _update(self, seen: api.Alert, now_s: float, *, over: bool) -> None:
        with suppress(NotFoundError), self._incidents(seen.pen_id, now_s) as (db, incidents):
            row = db.alerts.row(seen.id)
            alert = db.alerts.parsed(row)
            if not over:
                incidents.unmute(alert)
            elif (
                alert.kind == ALERT_KIND_CAMERA_SILENT
                and row.held_s
                and alert.state == api.ALERT_STATE_OPEN
            ):
                # Nobody has heard of it yet, as when it was the centre that had been down.
                db.alerts.delete(id=alert.id)
                db.discard_evidence(id=[alert.snapshot.id, alert.clip.id])
            elif alert.seen_s == seen.seen_s:
                incidents.resolve(alert)

    def _send_digests(self, now_s: float) -> None:
        held: dict[tuple[str, bool], dict[str, float]] = defaultdict(dict)
        late_s: dict[str, float] = {}
        with self._store.reading() as db:
            for row in db.alerts.select(held_s=slice(1, None)):
                held[row.farm_id, db.alerts.parsed(row).late][row.id] = row.held_s
            for state in db.pen_states.select(
                "pen_id late_s", late_s=slice(now_s - DIGEST_AFTER_S, None)
            ):
                late_s[farm_of(state.pen_id)] = state.late_s
        for (farm_id, late), since_s in held.items():
            quiet = now_s - max(since_s.values()) >= DIGEST_AFTER_S and not (
                late and farm_id in late_s
            )
            if quiet or now_s - min(since_s.values()) >= (
                LONGEST_LATE_HOLD_S if late else LONGEST_HOLD_S
            ):
                with self._store.writing() as db:
                    where = {"id": list(since_s), "held_s": slice(1, None)}
                    alerts = db.alerts.all(order="-start_s", lock=True, **where)
                    db.alerts.update({"held_s": 0}, **where)
                    if alerts:
                        announce(db, farm_id, _change_of(alerts), alerts, now_s)


def _change_of(alerts: list[api.Alert]) -> api.Change:
    if len(alerts) > 1 or alerts[0].late:
        return api.CHANGE_DIGEST
    return api.CHANGE_OPENED if alerts[0].state in UNRESOLVED else api.CHANGE_RESOLVED


def _silences(
    db: Tables, pens: dict[str, Pen], now_s: float
) -> Iterator[tuple[str, rules.Finding]]:
    """A camera that has only ever had uploads is not expected to be live."""
    for row in db.cameras.select():
        camera, pen = db.cameras.parsed(row), pens.get(row.pen_id)
        status = current_status(camera, row.status, now_s)
        if pen and not camera.paused and (camera.url or status.last_frame_s):
            group = group_at(pen, now_s)
            since_s = max(status.last_usable_s, row.changed_s)
            if not group.empty and now_s - since_s > rules.threshold(pen, "silent_s"):
                reason = status.reason or "its frames are not being analysed"
                yield camera.id, rules.silent(camera.name or camera.id, since_s, now_s, reason)
