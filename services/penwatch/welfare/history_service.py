"""Queries on a farm's history. They read what the judge added up, and never the minutes."""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from penwatch.caller import Caller
from penwatch.days import HOUR_S, Days
from penwatch.errors import PenwatchError
from penwatch.names import farm_of
from penwatch.setups import mean_head_count
from penwatch.storage.history import episode_of
from penwatch.storage.packing import summed_heat
from penwatch.storage.records import LARGEST_PAGE, page_position, page_size, page_token
from penwatch.storage.rows import HEAT_GRID
from penwatch.storage.scopes import within
from penwatch.storage.store import Store, Tables
from penwatch.v1 import history_pb2 as api
from penwatch.v1.alerts_pb2 import ListAlertsRequest
from penwatch.v1.common_pb2 import Pen
from penwatch.v1.welfare_pb2 import HeatMap
from penwatch.welfare import csv_export
from penwatch.welfare.alerts.service import AlertService
from penwatch.welfare.links import Links
from penwatch.welfare.periods import as_of, why_unseen
from penwatch.welfare.queries import span_of
from penwatch.welfare.recording import pen_episode


class HistoryService:
    def __init__(self, store: Store, links: Links, clock: Callable[[], float] = time.time) -> None:
        self._store, self._links, self._clock = store, links, clock

    def list_periods(self, request: api.ListPeriodsRequest) -> api.ListPeriodsResponse:
        now_s, step, size = self._clock(), request.step or api.STEP_DAY, page_size(request)
        if step not in api.Step.values():
            raise PenwatchError("a step is a day or an hour")
        span = span_of(request, max(now_s, request.start_s + 1))
        reached = (
            tuple(page_position(request.page_token, (int, str))) if request.page_token else (0, "")
        )
        with self._store.reading() as db:
            where: dict[str, Any] = within(db, request.parent_id) | {"step": step}
            days, pens = _days(db, request.parent_id), _pens(db, request.parent_id)
            first = None if span.start else db.periods.first("start_s", order="start_s", **where)
            start_s, end_s = (
                max(span.start or (first.start_s if first else now_s - 1), reached[0]),
                min(span.stop, now_s),
            )
            spans = (
                (days.days if step == api.STEP_DAY else days.hours)(start_s, end_s)
                if pens and start_s < end_s
                else ()
            )
            slots = ((each, pen) for each in spans for pen in pens if (each[0], pen.id) > reached)
            if not (page := list(islice(slots, size + 1))):
                return api.ListPeriodsResponse()
            starts = slice(page[0][0][0], page[-1][0][1])
            stored = {
                (r.start_s, r.pen_id): r.body
                for r in db.periods.select("start_s pen_id body", start_s=starts, **where)
            }
            waiting = list(db.changes.totals("pen_id", pen_id=[pen.id for pen in pens]))
            judged_s = dict(map(tuple, db.pen_states.select("pen_id judged_s", pen_id=waiting)))
        response = api.ListPeriodsResponse()
        for (first_s, after_s), pen in page[:size]:
            body = stored.get((first_s, pen.id))
            period = api.Period.FromString(body) if body else _unseen(pen, first_s, after_s)
            response.periods.append(as_of(period, min(after_s, judged_s.get(pen.id, now_s)), days))
        if len(page) > size:
            response.next_page_token = page_token(
                [response.periods[-1].start_s, response.periods[-1].pen_id]
            )
        return response

    def list_scores(self, request: api.ListScoresRequest) -> api.ListScoresResponse:
        with self._store.reading() as db:
            where = within(db, request.parent_id)
            rows, token = db.pens.page(
                request, "id", id=where.get("pen_id"), farm_id=where.get("farm_id")
            )
            stored = {
                row.id: db.scores.parsed(row)
                for row in db.scores.select(id=[row.id for row in rows])
            }
        return api.ListScoresResponse(
            scores=[
                stored.get(row.id)
                or api.PenScore(
                    period=api.Period(pen_id=row.id, no_score_reason="nothing was recorded")
                )
                for row in rows
            ],
            next_page_token=token,
        )

    def get_heat_map(self, request: api.GetHeatMapRequest) -> api.GetHeatMapResponse:
        span = span_of(request)
        with self._store.reading() as db:
            hours = slice(span.start - HOUR_S + 1e-3, span.stop)
            rows = db.periods.select(
                "heat", pen_id=db.pens.row(request.pen_id).id, step=api.STEP_HOUR, start_s=hours
            )
        animal_s = summed_heat(row.heat for row in rows).ravel().tolist()
        return api.GetHeatMapResponse(heat_map=HeatMap(columns=HEAT_GRID[1], animal_s=animal_s))

    def list_episodes(
        self, request: api.ListEpisodesRequest, caller: Caller
    ) -> api.ListEpisodesResponse:
        with self._store.reading() as db:
            where = within(db, request.parent_id)
            rows, token = db.episodes.page(
                request, "-start_s -pen_id -run_id -id", start_s=span_of(request), **where
            )
            episodes = (pen_episode(row.pen_id, row.run_id, episode_of(row)) for row in rows)
            response = api.ListEpisodesResponse(episodes=episodes, next_page_token=token)
            self._links.fill(
                db,
                (e for each in response.episodes for e in (each.snapshot, each.clip)),
                caller.token.id,
            )
        return response

    def export_csv(
        self, request: api.ExportCsvRequest, caller: Caller
    ) -> Iterator[api.ExportCsvResponse]:
        asked: dict[str, Any] = {
            "parent_id": request.parent_id,
            "start_s": request.start_s,
            "end_s": request.end_s,
            "page_size": LARGEST_PAGE,
        }
        with self._store.reading() as db:
            within(db, request.parent_id)
            days, names = (
                _days(db, request.parent_id),
                {pen.id: pen.name for pen in _pens(db, request.parent_id)},
            )
        if request.table in (api.TABLE_DAYS, api.TABLE_HOURS):
            step = api.STEP_DAY if request.table == api.TABLE_DAYS else api.STEP_HOUR
            pieces = csv_export.periods(
                self.list_periods, api.ListPeriodsRequest(step=step, **asked), names, days
            )
        elif request.table == api.TABLE_EPISODES:
            pieces = csv_export.episodes(
                lambda r: self.list_episodes(r, caller),
                api.ListEpisodesRequest(**asked),
                names,
                days,
            )
        elif request.table == api.TABLE_ALERTS:
            alerts = AlertService(self._store, self._links, self._clock)
            pieces = csv_export.alerts(
                lambda r: alerts.list_alerts(r, caller), ListAlertsRequest(**asked), names, days
            )
        else:
            raise PenwatchError("the table must be that of days, hours, episodes or alerts")
        for text in pieces:
            yield api.ExportCsvResponse(text=text)


def _days(db: Tables, parent_id: str) -> Days:
    return Days.of(db.farms.get(farm_of(parent_id)).time_zone)


def _pens(db: Tables, parent_id: str) -> list[Pen]:
    pens = [db.pens.get(parent_id)] if "/" in parent_id else db.pens.all(farm_id=parent_id)
    return sorted(pens, key=lambda pen: pen.id)


def _unseen(pen: Pen, start_s: float, end_s: float) -> api.Period:
    return api.Period(
        pen_id=pen.id,
        start_s=start_s,
        head_count=mean_head_count(pen, start_s, end_s),
        no_score_reason=why_unseen(pen, end_s),
    )
