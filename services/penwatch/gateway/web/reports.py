"""A farm's daily report. Each pen's day is judged afresh, and sent as soon as it has been."""

import time
from collections.abc import Generator, Iterator
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Literal

from fastapi import APIRouter, Response

from penwatch.days import HOUR_S
from penwatch.errors import PenwatchError
from penwatch.gateway.rest.routes import FARM
from penwatch.gateway.streams import Streamed
from penwatch.gateway.web import pictures
from penwatch.gateway.web.rendering import environment, rendered
from penwatch.gateway.web.visit import SignedIn, Visit
from penwatch.report.daily import PenDay, csv_pieces
from penwatch.runtime.guard import Line
from penwatch.v1.alerts_pb2 import ListAlertsRequest
from penwatch.v1.common_pb2 import Pen, Picture
from penwatch.v1.history_pb2 import ListPeriodsRequest, ListScoresRequest
from penwatch.v1.registry_pb2 import GetPenRequest, ListPensRequest
from penwatch.v1.welfare_pb2 import GetReportRequest

FIRST_DAY, SNAPSHOTS_OF_A_PEN = date(2002, 1, 1), 3
# This keeps a farm of many quiet pens within a token's calls a second.
PAUSE_S = 0.05
router = APIRouter()


class _Day:
    def __init__(self, visit: Visit, day: date | None, pen: str) -> None:
        self._visit, days, now_s = visit, visit.days, time.time()
        self.today = days.local(now_s).date()
        self.date = day or self.today
        if not FIRST_DAY <= self.date <= self.today:
            raise PenwatchError(f"a report is for a day from {FIRST_DAY.year} until today")
        self.before, self.after = (self.date + timedelta(step) for step in (-1, 1))
        self._span: dict[str, Any] = {
            "start_s": days.at(self.date),
            "end_s": min(days.at(self.after), now_s),
        }
        self._parent_id = visit.farm_id + f"/{pen}" * bool(pen)
        self.pens: dict[str, Pen] = {
            each.id: each
            for each in (
                [visit.call(GetPenRequest(pen_id=self._parent_id)).pen]
                if pen
                else visit.every(ListPensRequest(parent_id=visit.farm_id), "pens")
            )
        }

    @cached_property
    def periods(self) -> list[Any]:
        """Lowest score first."""
        asked = ListPeriodsRequest(parent_id=self._parent_id, **self._span)
        found = (each for each in self._visit.every(asked, "periods") if each.pen_id in self.pens)
        return sorted(found, key=lambda each: (not each.HasField("score"), each.score))

    @cached_property
    def scores_before(self) -> dict[str, int]:
        start_s, end_s = self._visit.days.at(self.before), self._span["start_s"]
        asked = ListPeriodsRequest(parent_id=self._parent_id, start_s=start_s, end_s=end_s)
        found = self._visit.every(asked, "periods")
        return {each.pen_id: each.score for each in found if each.HasField("score")}

    @cached_property
    def alerts(self) -> list[Any]:
        asked = ListAlertsRequest(parent_id=self._parent_id, **self._span)
        return list(self._visit.every(asked, "alerts"))[::-1]

    def judged(self, line: Line) -> Iterator[PenDay]:
        visit = self._visit
        scores = visit.every(ListScoresRequest(parent_id=self._parent_id), "scores")
        models = {each.period.pen_id: each.models for each in scores}
        with visit.calls.guard.streaming(visit.token):
            for pen in (self.pens[each.pen_id] for each in self.periods if line.is_open()):
                asked = GetReportRequest(pen_id=pen.id, without_trend=True, **self._span)
                yield PenDay(pen, visit.call(asked).report, visit.days, models.get(pen.id, ()))
                time.sleep(PAUSE_S)

    def still(self, pen_id: str) -> Picture | None:
        """By daylight, if there is one."""
        start_s, end_s = self._span.values()
        for until_s in (min(start_s + 14 * HOUR_S, end_s), end_s):
            if still := pictures.last_still(self._visit, pen_id, start_s, until_s):
                return pictures.picture_of(self._visit, still)
        return None


@router.get(FARM + "/report")
def report_page(visit: SignedIn, day: date | None = None, pen: str = "") -> Response:
    chosen = _Day(visit, day, pen)
    front = bytes(rendered("daily.html", visit=visit, day=chosen, pen=pen).body).decode()
    part = environment().get_template("daily_pen.html")

    def pieces(line: Line, _: object) -> Generator[str]:
        yield front
        try:
            for each in chosen.judged(line):
                if each.summary["video"]["observed_s"]:
                    most = len(each.summary["episodes"]) if pen else SNAPSHOTS_OF_A_PEN
                    yield part.render(
                        each.findings(chosen.still(each.pen.id), most), id=each.pen.id
                    )
            failure = ""
        except PenwatchError as error:
            failure = str(error)
        yield environment().get_template("daily_end.html").render(failure=failure)

    return Streamed(pieces, visit.secret, "text/html")


@router.get(FARM + "/report.csv")
def report_csv(
    visit: SignedIn,
    day: date | None = None,
    pen: str = "",
    table: Literal["pens", "animals"] = "pens",
) -> Response:
    chosen = _Day(visit, day, pen)

    def pieces(line: Line, _: object) -> Generator[str]:
        yield from csv_pieces(chosen.judged(line), chosen.date, table)

    name = f"{visit.farm.id}-{chosen.date}-{table}.csv"
    return Streamed(
        pieces, visit.secret, "text/csv", {"Content-Disposition": f'attachment; filename="{name}"'}
    )
