"""The periodic job that turns changed minutes into periods, scores and welfare alerts."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import median
from typing import Any

from penwatch.days import DAY_S, Days
from penwatch.errors import NotFoundError
from penwatch.names import farm_of
from penwatch.setups import group_at
from penwatch.storage.history import QUARTER_MINUTES
from penwatch.storage.packing import pack_heat
from penwatch.storage.rows import joined
from penwatch.storage.store import Store
from penwatch.v1 import common_pb2 as kinds
from penwatch.v1.common_pb2 import Pen
from penwatch.v1.history_pb2 import STEP_DAY, STEP_HOUR, PenScore, Period
from penwatch.v1.live_pb2 import WatchTracksResponse
from penwatch.v1.welfare_pb2 import Trend
from penwatch.welfare import periods
from penwatch.welfare.alerts import rules
from penwatch.welfare.alerts.incidents import LATE_S, Incidents
from penwatch.welfare.assessment import NOT_ENOUGH_DATA
from penwatch.welfare.exhibits import Exhibits
from penwatch.welfare.standings import present
from penwatch.welfare.trend import MOST_DAYS

# A pen is judged as often as takes a thousandth of a core, within these bounds.
REST_FOR_WORK, SHORTEST_REST_S, LONGEST_REST_S = 1000, 5, 300
# Somebody is watching a new pen for its first score.
AGE_FOR_REST = 12
DAYS_AT_ONCE = 4
WHOLE_DAY_S = 0.75 * DAY_S
QUARTER_S = 60 * QUARTER_MINUTES


class Judge:
    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._store, self._clock, self._exhibits = store, clock, Exhibits(store.files)

    def judge_due(self) -> bool:
        """One pen. Gives whether there was one."""
        now_s = self._clock()
        with self._store.reading() as db:
            changed = list(db.changes.totals("pen_id"))
            due = changed and db.pen_states.first(
                "pen_id due_s", pen_id=changed, due_s=slice(None, now_s), order="due_s"
            )
        if not due:
            return False
        claim = {"pen_id": due.pen_id, "due_s": now_s + LONGEST_REST_S}
        with self._store.writing() as db:
            ours = db.pen_states.update(claim, pen_id=due.pen_id, due_s=due.due_s)
        if ours:
            began_s = time.thread_time()
            with suppress(NotFoundError):
                more = self.judge(due.pen_id, now_s)
                earned_s = REST_FOR_WORK * (time.thread_time() - began_s)
                with self._store.writing() as db:
                    age_s = now_s - (db.history(due.pen_id).first_s() or now_s)
                    rest_s = max(
                        min(earned_s, age_s / AGE_FOR_REST, LONGEST_REST_S), SHORTEST_REST_S
                    )
                    db.pen_states.update({"due_s": now_s + rest_s * (not more)}, **claim)
        return True

    def judge(self, pen_id: str, now_s: float) -> bool:
        """Gives whether more of its days are waiting."""
        with self._store.reading() as db:
            pen, days = db.pens.get(pen_id), Days.of(db.farms.get(farm_of(pen_id)).time_zone)
            marks, state = (
                db.changes.select(pen_id=pen_id, order="quarter"),
                db.pen_states.first(pen_id=pen_id),
            )
        by_day: dict[tuple[int, int], list[Any]] = {}
        for mark in marks:
            by_day.setdefault(
                next(days.days(QUARTER_S * mark.quarter, QUARTER_S * mark.quarter + 1)), []
            ).append(mark)
        chosen = list(by_day.items())[-DAYS_AT_ONCE:]
        rows = [row for day, _ in chosen for row in self._rows_of_day(pen, day, days, now_s)]
        with self._store.writing() as db:
            db.lock_pen(pen_id)
            for day, _ in chosen:
                db.periods.delete(pen_id=pen_id, start_s=slice(*day))
            db.periods.put(*rows)
            db.pen_states.update({"judged_s": now_s}, pen_id=pen_id)
        if state.latest_s:
            self._judge_latest(pen, days, state, now_s)
        with self._store.writing() as db:
            db.lock_pen(pen_id)
            # A mark that has been made again since it was read stays.
            for mark in (mark for _, of_day in chosen for mark in of_day):
                db.changes.delete(**mark._mapping)
        return len(by_day) > DAYS_AT_ONCE

    def _rows_of_day(
        self, pen: Pen, day: tuple[int, int], days: Days, now_s: float
    ) -> list[dict[str, Any]]:
        with self._store.reading() as db:
            history = db.history(pen.id)
            hours = {
                hour: history.minutes(*hour)
                for hour in days.hours(day[0], min(day[1], now_s + QUARTER_S))
            }
            episodes, size_bytes = history.episodes(*day), history.size_bytes(*day)
        if not size_bytes:
            return []

        def row(
            step: int, period: Period, heat: bytes = b"", size_bytes: int = 0
        ) -> dict[str, Any]:
            key = {
                "pen_id": pen.id,
                "farm_id": farm_of(pen.id),
                "step": step,
                "start_s": round(period.start_s),
            }
            return key | {
                "body": period.SerializeToString(),
                "heat": heat,
                "size_bytes": size_bytes,
            }

        so_far = day[0], min(day[1], max(now_s, day[0] + 1))
        whole = periods.scored(joined(list(hours.values())), episodes, pen, so_far, days)
        return [
            row(STEP_DAY, whole, size_bytes=size_bytes),
            *(
                row(
                    STEP_HOUR,
                    periods.added_up(minutes, episodes, pen, *hour),
                    pack_heat(minutes.heat),
                )
                for hour, minutes in hours.items()
                if len(minutes.pen)
            ),
        ]

    def _judge_latest(self, pen: Pen, days: Days, state: Any, now_s: float) -> None:
        run, end_s = (
            WatchTracksResponse.FromString(state.live).run,
            state.latest_s,
        )
        minute_s = 60 * math.ceil(end_s / 60)
        span_s = max(minute_s - DAY_S, 0), end_s
        with self._store.reading() as db:
            minutes, episodes = (
                db.history(pen.id).minutes(*span_s),
                db.history(pen.id).episodes(*span_s),
            )
            before = slice(
                max(end_s - (MOST_DAYS + 1) * DAY_S, group_at(pen, end_s).settled_s), end_s - DAY_S
            )
            earlier = [
                Period.FromString(r.body)
                for r in db.periods.select("body", pen_id=pen.id, step=STEP_DAY, start_s=before)
            ]
        period = periods.as_of(periods.scored(minutes, episodes, pen, span_s, days), end_s, days)
        latest = PenScore(period=period, trend=_trend(period, earlier), models=run.models)
        recent = periods.of_last_group(
            minutes, episodes, pen, (minute_s - rules.WINDOW_S, end_s), days
        )
        latest.animals.extend(present(recent, run.id))
        findings = [*rules.ailing(pen, recent), *rules.falling(pen, latest)]
        with self._store.writing() as db:
            db.lock_pen(pen.id)
            db.scores.store(latest, id=pen.id)
            incidents = Incidents(db, pen, now_s)
            if group_at(pen, now_s).since_s < end_s:
                for finding in findings:
                    incidents.report(
                        finding,
                        run.camera_id,
                        run.models,
                        self._exhibits,
                        late=now_s - end_s > LATE_S,
                    )
            # What could not be judged has not been seen to be over.
            judged = [kinds.ALERT_KIND_ABNORMAL, kinds.ALERT_KIND_DOWNED] * any(
                a.reason != NOT_ENOUGH_DATA for a in recent.animals
            )
            incidents.resolve_quiet(
                judged + [kinds.ALERT_KIND_FALLING_SCORE] * latest.HasField("trend"), end_s
            )


def _trend(latest: Period, earlier: Sequence[Period]) -> Trend | None:
    """Only whole days are compared, so that the time of day cancels out."""

    def counts(period: Period) -> bool:
        return period.HasField("score") and period.observed_s >= WHOLE_DAY_S and not period.settling

    scores = [day.score for day in earlier if counts(day)]
    if not (scores and counts(latest)):
        return None
    return Trend(score=latest.score, usual=round(median(scores)), days=len(scores))
