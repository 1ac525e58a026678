"""The welfare service: Record only adds up, and GetReport does the judging."""

import math

from penwatch.errors import PenwatchError
from penwatch.frames import read_frames
from penwatch.storage.rows import Minutes
from penwatch.storage.store import Store
from penwatch.v1.welfare_pb2 import (
    GetReportRequest,
    GetReportResponse,
    RecordRequest,
    RecordResponse,
    Report,
)
from penwatch.welfare.assessment import assess
from penwatch.welfare.tally import disturbed_minutes, pieces_by_minute, tally
from penwatch.welfare.tree import load_tree, parse_tree
from penwatch.welfare.trend import DAY_S, trend_of

SNAPSHOTS_IN_A_REPORT = 36


class WelfareService:
    def __init__(self, store: Store) -> None:
        self._store, self._tree = store, load_tree()

    def record(self, request: RecordRequest) -> RecordResponse:
        run = request.run
        if not (run.id and run.camera_id and run.width and run.height):
            raise PenwatchError("a run needs an id, a camera_id, a width and a height")
        for episode in request.episodes:
            numbers = [
                *episode.box,
                episode.start_s,
                episode.end_s,
                episode.peak_s,
                episode.confidence,
            ]
            if len(episode.box) != 4 or not all(map(math.isfinite, numbers)):
                raise PenwatchError(
                    f"episode {episode.id} needs a box of four values, and finite numbers"
                )
            if episode.initiator not in (0, episode.track_a, episode.track_b):
                raise PenwatchError(f"episode {episode.id} has an initiator that is not in it")
        if not all(0 <= d.start_s < d.end_s <= d.start_s + 60 < 1e11 for d in request.disturbances):
            raise PenwatchError("a disturbance is recorded in spans of 1 to 60 seconds")
        pieces = pieces_by_minute(read_frames(request.frames, tracked=True))
        repeated = set[tuple[int, int]]()

        def new_part(minute: int, covered_bits: int) -> Minutes:
            repeated.update(
                (minute, p.second) for p in pieces[minute] if covered_bits >> p.second & 1
            )
            return tally(
                run, minute, [p for p in pieces[minute] if (minute, p.second) not in repeated]
            )

        self._store.add(
            run, pieces, new_part, request.episodes, disturbed_minutes(request.disturbances)
        )
        return RecordResponse(repeated_seconds=len(repeated))

    def get_report(self, request: GetReportRequest) -> GetReportResponse:
        camera_id, start_s, end_s = request.camera_id, request.start_s, request.end_s
        if not 0 <= start_s < end_s < 1e11:
            raise PenwatchError(f"a report needs 0 <= start_s < end_s, not {start_s} and {end_s}")
        pen = request.pen
        tree = parse_tree(pen.tree, "the pen's tree") if pen.tree else self._tree
        day_time_s = request.day_time_s if request.HasField("day_time_s") else None
        if not 0 <= (day_time_s or 0) <= DAY_S:
            raise PenwatchError(f"day_time_s must be from 0 to {DAY_S}, not {day_time_s}")

        def report_on(start_s: float, end_s: float, pictures: int = 0) -> Report:
            first, last = math.floor(start_s / 60), math.ceil(end_s / 60) - 1
            episodes = self._store.episodes(camera_id, 60 * first, 60 * last + 60)
            for run_id, episode in sorted(episodes, key=lambda pair: -pair[1].confidence)[
                :pictures
            ]:
                episode.snapshot = self._store.snapshot(camera_id, run_id, episode.id)
            minutes = self._store.minutes(camera_id, first, last)
            return assess(minutes, episodes, pen, (60 * first, end_s), tree, day_time_s)

        report = report_on(start_s, end_s, SNAPSHOTS_IN_A_REPORT)
        if trend := trend_of(report, report_on):
            report.trend.CopyFrom(trend)
        return GetReportResponse(report=report)
