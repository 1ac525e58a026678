"""Deleting what is too old, and then the oldest of a farm that has too much.

Limits are for each farm, so that no tenant can push out another's records. Recordings that
belong to no pen are left alone.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from penwatch.days import DAY_S, Days
from penwatch.errors import NotFoundError
from penwatch.storage.store import Store
from penwatch.v1.alerts_pb2 import ALERT_STATE_RESOLVED, LABEL_UNSPECIFIED
from penwatch.v1.evidence_pb2 import EVIDENCE_KIND_STILL
from penwatch.v1.history_pb2 import STEP_DAY
from penwatch.welfare.exhibits import SHOWN

EVERY_S, AT_ONCE = 300, 500
EVENTS_S, STILLS_S, REPLICAS_S = 7 * DAY_S, 3 * DAY_S, 7 * DAY_S


@dataclass(frozen=True)
class Limits:
    history_days: float
    history_bytes: float
    evidence_days: float
    evidence_bytes: float


class Retention:
    def __init__(
        self, store: Store, limits: Limits, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._limits, self._clock = store, limits, clock

    def prune(self) -> None:
        now_s, limits = self._clock(), self._limits
        if not self._store.claim("retention", now_s, EVERY_S):
            return
        with self._store.writing() as db:
            db.events.delete(time_ms=slice(None, round(1000 * (now_s - EVENTS_S))))
            db.replicas.delete(seen_s=slice(None, now_s - REPLICAS_S))
            # Evidence ages from when it came, or that of an old SD card would go at once.
            db.discard_evidence(kept=False, stored_s=slice(1, now_s - limits.evidence_days * DAY_S))
            db.discard_evidence(kind=EVIDENCE_KIND_STILL, stored_s=slice(1, now_s - STILLS_S))
        with self._store.reading() as db:
            farms = db.farms.all()
        for farm in farms:
            self._prune_evidence(farm.id)
            with suppress(NotFoundError):
                self._prune_history(farm.id, Days.of(farm.time_zone), now_s)
        while self._delete_files():
            pass

    def _prune_evidence(self, farm_id: str) -> None:
        where: dict[str, Any] = {"farm_id": farm_id, "stored_s": SHOWN}
        with self._store.reading() as db:
            excess = (
                db.evidence.totals("farm_id", "size_bytes", **where).get(farm_id, 0)
                - self._limits.evidence_bytes
            )
        while excess > 0:
            with self._store.writing() as db:
                rows = db.evidence.select(
                    "id size_bytes", order="kept stored_s id", limit=AT_ONCE, **where
                )
                doomed = _enough(rows, excess)
                db.discard_evidence(id=[row.id for row in doomed])
            excess = excess - sum(row.size_bytes for row in doomed) if doomed else 0

    def _prune_history(self, farm_id: str, days: Days, now_s: float) -> None:
        """By bytes, a day's minutes go, and its score and its hours stay."""
        oldest_s = days.at(days.local(max(now_s - self._limits.history_days * DAY_S, DAY_S)).date())
        with self._store.reading() as db:
            pens = db.pens.select("id", farm_id=farm_id)
            rows = db.periods.select(
                "pen_id start_s size_bytes",
                order="start_s pen_id",
                farm_id=farm_id,
                step=STEP_DAY,
                start_s=slice(oldest_s, None),
                size_bytes=SHOWN,
            )
        for pen in pens:
            with self._store.writing() as db:
                db.history(db.lock_pen(pen.id).pen_id).delete(0, oldest_s)
                db.periods.delete(pen_id=pen.id, start_s=slice(None, oldest_s))
                db.alerts.delete(
                    pen_id=pen.id,
                    state=ALERT_STATE_RESOLVED,
                    label=LABEL_UNSPECIFIED,
                    start_s=slice(None, oldest_s),
                )
        excess = sum(row.size_bytes for row in rows) - self._limits.history_bytes
        # Judging needs today and yesterday.
        for row in _enough([row for row in rows if row.start_s < now_s - 2 * DAY_S], excess):
            with self._store.writing() as db:
                db.history(db.lock_pen(row.pen_id).pen_id).delete(
                    *next(days.days(row.start_s, row.start_s + 1))
                )
                db.periods.update(
                    {"size_bytes": 0}, pen_id=row.pen_id, step=STEP_DAY, start_s=row.start_s
                )

    def _delete_files(self) -> bool:
        with self._store.writing() as db:
            ids = [
                row.id
                for row in db.evidence.select("id", stored_s=0, limit=AT_ONCE // 10, lock=True)
            ]
            for name in ids:
                self._store.files.delete(name)
            return db.evidence.delete(id=ids) > 0


def _enough(rows: Sequence[Any], excess_bytes: float) -> list[Any]:
    chosen = []
    for row in rows:
        if excess_bytes <= 0:
            break
        chosen.append(row)
        excess_bytes -= row.size_bytes
    return chosen
