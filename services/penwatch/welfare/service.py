"""The welfare service: Record only adds up, and GetReport judges afresh."""

import math
import time
from collections.abc import Callable

from penwatch.caller import OURSELVES, Caller
from penwatch.days import DAY_S, Days
from penwatch.errors import ForbiddenError, LimitError, PenwatchError
from penwatch.frames import read_frames
from penwatch.names import episode_path, farm_of
from penwatch.setups import group_at
from penwatch.storage.store import Store
from penwatch.v1 import welfare_pb2 as api
from penwatch.v1.access_pb2 import ROLE_INGEST
from penwatch.v1.evidence_pb2 import EVIDENCE_KIND_STILL
from penwatch.welfare.assessment import assess
from penwatch.welfare.checks import Checks, check_record
from penwatch.welfare.exhibits import Exhibits
from penwatch.welfare.periods import assess_pen
from penwatch.welfare.queries import END_OF_TIME_S
from penwatch.welfare.recording import Recorder, erase, snapshot_name
from penwatch.welfare.tally import pieces_by_minute
from penwatch.welfare.tree import tree_of
from penwatch.welfare.trend import trend_of

SNAPSHOTS_IN_A_REPORT, LONGEST_REPORT_DAYS = 36, 31


class WelfareService:
    def __init__(
        self, store: Store, checks: Checks | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._checks, self._clock = store, checks or Checks(), clock
        self._exhibits = Exhibits(store.files)

    def record(self, request: api.RecordRequest) -> api.RecordResponse:
        check_record(request)
        pieces, now_s = pieces_by_minute(read_frames(request.frames, tracked=True)), self._clock()
        if request.run.pen_id:
            spans = (
                each
                for kind in (request.frames, request.episodes, request.disturbances)
                for each in kind
            )
            self._checks.check_times(
                (s for each in spans for s in (each.start_s, each.end_s)), now_s
            )
        with self._store.writing() as db:
            return Recorder(db, self._exhibits, request, now_s).record(pieces)

    def void_range(self, request: api.VoidRangeRequest) -> api.VoidRangeResponse:
        _check_span(request.start_s, request.end_s)
        pen_id = request.pen_id
        start_s, end_s = 60 * math.floor(request.start_s / 60), 60 * math.ceil(request.end_s / 60)
        with self._store.writing() as db:
            db.lock_pen(pen_id)
            voided_s = erase(db, pen_id, start_s, end_s)
            db.discard_evidence(
                pen_id=pen_id, kind=EVIDENCE_KIND_STILL, time_s=slice(start_s, end_s)
            )
            db.pen_states.update({"due_s": 0}, pen_id=pen_id)
        return api.VoidRangeResponse(span=api.Span(start_s=start_s, end_s=end_s), voided_s=voided_s)

    def get_report(
        self, request: api.GetReportRequest, caller: Caller = OURSELVES
    ) -> api.GetReportResponse:
        _check_span(request.start_s, request.end_s)
        pen_id, name, pen = request.pen_id, request.pen_id or request.camera_id, request.pen
        if not 0 <= request.day_time_s <= DAY_S:
            raise PenwatchError(f"day_time_s must be from 0 to {DAY_S}, not {request.day_time_s}")
        days = Days(origin_s=request.day_time_s) if request.HasField("day_time_s") else None
        with self._store.reading() as db:
            if caller.token.role == ROLE_INGEST and (pen_id or db.pens.find(name)):
                raise ForbiddenError("an ingest token cannot read a pen's history")
            if pen_id:
                pen, days = db.pens.get(pen_id), Days.of(db.farms.get(farm_of(pen_id)).time_zone)
        if pen_id and request.end_s - request.start_s > LONGEST_REPORT_DAYS * DAY_S + 3600:
            raise LimitError(f"a report covers up to {LONGEST_REPORT_DAYS} days")
        tree = tree_of(pen)

        def report_on(start_s: float, end_s: float, pictures: int = 0) -> api.Report:
            span_s = 60 * math.floor(start_s / 60), end_s
            with self._store.reading() as db:
                minutes = db.history(name).minutes(*span_s)
                episodes = db.history(name).episodes(span_s[0], 60 * math.ceil(end_s / 60))
            for run_id, episode in sorted(episodes, key=lambda pair: -pair[1].confidence)[
                :pictures
            ]:
                key = name, run_id, episode.id
                episode.snapshot = self._store.files.get(
                    f"{episode_path(*key)}.jpg" if pen_id else snapshot_name(*key)
                )
            if pen_id and days:
                return assess_pen(
                    minutes, episodes, pen, span_s, days, with_timeline=bool(pictures)
                )
            return assess(minutes, episodes, pen, span_s, tree, days, with_timeline=bool(pictures))

        report = report_on(request.start_s, request.end_s, SNAPSHOTS_IN_A_REPORT)
        if request.without_trend:
            return api.GetReportResponse(report=report)
        if trend := trend_of(
            report, report_on, days or Days(), group_at(pen, request.end_s).settled_s
        ):
            report.trend.CopyFrom(trend)
        return api.GetReportResponse(report=report)


def _check_span(start_s: float, end_s: float) -> None:
    if not 0 <= start_s < end_s < END_OF_TIME_S:
        raise PenwatchError(f"a span needs 0 <= start_s < end_s, not {start_s} and {end_s}")
