"""Penwatch's API with types. Failures are the exceptions of penwatch.errors."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from penwatch.client.calls import Calls, File, Time, seconds, with_files
from penwatch.v1 import (
    alerts_pb2,
    capture_pb2,
    evidence_pb2,
    history_pb2,
    ingest_pb2,
    live_pb2,
    registry_pb2,
    tokens_pb2,
    welfare_pb2,
)
from penwatch.v1.common_pb2 import Pen, Picture


class Client(Calls):
    """`parent` is a farm's id or a pen's. Lists fetch their pages as they are read."""

    def who_am_i(self) -> tokens_pb2.Token:
        return self.call(tokens_pb2.WhoAmIRequest()).token

    def farms(self) -> Iterator[registry_pb2.Farm]:
        return self._pages(registry_pb2.ListFarmsRequest(), "farms")

    def farm(self, farm: str) -> registry_pb2.Farm:
        return self.call(registry_pb2.GetFarmRequest(farm_id=farm)).farm

    def pens(self, farm: str = "") -> Iterator[Pen]:
        return self._pages(registry_pb2.ListPensRequest(parent_id=farm), "pens")

    def pen(self, pen: str) -> Pen:
        return self.call(registry_pb2.GetPenRequest(pen_id=pen)).pen

    def cameras(self, parent: str = "") -> Iterator[registry_pb2.Camera]:
        return self._pages(registry_pb2.ListCamerasRequest(parent_id=parent), "cameras")

    def camera(self, camera: str) -> registry_pb2.Camera:
        return self.call(registry_pb2.GetCameraRequest(camera_id=camera)).camera

    def put_farm(self, farm: registry_pb2.Farm, fields: Sequence[str] = ()) -> registry_pb2.Farm:
        """With no `fields`, it is created, or replaced whole."""
        return self.call(registry_pb2.PutFarmRequest(farm=farm, fields=fields)).farm

    def put_pen(self, pen: Pen, fields: Sequence[str] = (), since: Time = None) -> Pen:
        return self.call(
            registry_pb2.PutPenRequest(pen=pen, fields=fields, since_s=seconds(since))
        ).pen

    def put_camera(
        self, camera: registry_pb2.Camera, fields: Sequence[str] = ()
    ) -> registry_pb2.Camera:
        return self.call(registry_pb2.PutCameraRequest(camera=camera, fields=fields)).camera

    def tokens(self) -> Iterator[tokens_pb2.Token]:
        return self._pages(tokens_pb2.ListTokensRequest(), "tokens")

    def picture(self, camera: str, *, any_age: bool = False) -> Picture:
        return self.call(live_pb2.GetPictureRequest(camera_id=camera, any_age=any_age)).picture

    def watch_tracks(self, pen: str) -> Iterator[live_pb2.WatchTracksResponse]:
        return self._resumed(live_pb2.WatchTracksRequest(pen_id=pen), "frame")

    def watch_episodes(
        self, parent: str, cursor: str = ""
    ) -> Iterator[live_pb2.WatchEpisodesResponse]:
        """It misses and repeats nothing across breaks. Keep a `cursor` to go on after a restart."""
        return self._resumed(
            live_pb2.WatchEpisodesRequest(parent_id=parent, cursor=cursor), "episode"
        )

    def watch_alerts(self, parent: str, cursor: str = "") -> Iterator[live_pb2.WatchAlertsResponse]:
        return self._resumed(live_pb2.WatchAlertsRequest(parent_id=parent, cursor=cursor), "notice")

    def standings(self, parent: str = "") -> Iterator[live_pb2.Standing]:
        """Worst first."""
        return self._pages(live_pb2.ListStandingsRequest(parent_id=parent), "standings")

    def scores(self, parent: str) -> Iterator[history_pb2.PenScore]:
        return self._pages(history_pb2.ListScoresRequest(parent_id=parent), "scores")

    def days(
        self, parent: str, start: Time = None, end: Time = None
    ) -> Iterator[history_pb2.Period]:
        return self._pages(
            history_pb2.ListPeriodsRequest(
                parent_id=parent, start_s=seconds(start), end_s=seconds(end)
            ),
            "periods",
        )

    def hours(
        self, parent: str, start: Time = None, end: Time = None
    ) -> Iterator[history_pb2.Period]:
        request = history_pb2.ListPeriodsRequest(
            parent_id=parent,
            start_s=seconds(start),
            end_s=seconds(end),
            step=history_pb2.STEP_HOUR,
            page_size=1000,
        )
        return self._pages(request, "periods")

    def heat_map(self, pen: str, start: Time = None, end: Time = None) -> welfare_pb2.HeatMap:
        return self.call(
            history_pb2.GetHeatMapRequest(pen_id=pen, start_s=seconds(start), end_s=seconds(end))
        ).heat_map

    def report(self, pen: str, start: Time, end: Time = None) -> welfare_pb2.Report:
        end_s = seconds(end) or time.time()
        return self.call(
            welfare_pb2.GetReportRequest(pen_id=pen, start_s=seconds(start), end_s=end_s)
        ).report

    def episodes(
        self, parent: str, start: Time = None, end: Time = None
    ) -> Iterator[history_pb2.PenEpisode]:
        return self._pages(
            history_pb2.ListEpisodesRequest(
                parent_id=parent, start_s=seconds(start), end_s=seconds(end)
            ),
            "episodes",
        )

    def evidence(
        self, parent: str, start: Time = None, end: Time = None
    ) -> Iterator[evidence_pb2.Evidence]:
        return self._pages(
            evidence_pb2.ListEvidenceRequest(
                parent_id=parent, start_s=seconds(start), end_s=seconds(end)
            ),
            "evidence",
        )

    def download(self, evidence_id: str) -> bytes:
        url = self.call(evidence_pb2.GetEvidenceRequest(evidence_id=evidence_id)).evidence.url
        return self.call(
            evidence_pb2.ReadEvidenceRequest(evidence_id=evidence_id, key=url.partition("?key=")[2])
        ).data

    def alerts(
        self,
        parent: str = "",
        start: Time = None,
        end: Time = None,
        *,
        states: Sequence[alerts_pb2.AlertState] = (),
        labelled_only: bool = False,
    ) -> Iterator[alerts_pb2.Alert]:
        request = alerts_pb2.ListAlertsRequest(
            parent_id=parent,
            start_s=seconds(start),
            end_s=seconds(end),
            states=states,
            labelled_only=labelled_only,
        )
        return self._pages(request, "alerts")

    def alert(self, alert: str) -> alerts_pb2.Alert:
        return self.call(alerts_pb2.GetAlertRequest(alert_id=alert)).alert

    def acknowledge(self, alert: str) -> alerts_pb2.Alert:
        return self.call(alerts_pb2.AcknowledgeAlertRequest(alert_id=alert)).alert

    def resolve(self, alert: str) -> alerts_pb2.Alert:
        return self.call(alerts_pb2.ResolveAlertRequest(alert_id=alert)).alert

    def label(self, alert: str, label: alerts_pb2.Label) -> alerts_pb2.Alert:
        return self.call(alerts_pb2.LabelAlertRequest(alert_id=alert, label=label)).alert

    def csv(
        self, parent: str, table: history_pb2.Table, start: Time = None, end: Time = None
    ) -> Iterator[str]:
        request = history_pb2.ExportCsvRequest(
            parent_id=parent, table=table, start_s=seconds(start), end_s=seconds(end)
        )
        return (piece.text for piece in self.stream(request))

    def detect(
        self, picture: bytes, detector: str = "", min_score: float | None = None
    ) -> capture_pb2.DetectResponse:
        return self.call(
            capture_pb2.DetectRequest(picture=picture, detector=detector, min_score=min_score)
        )

    def push_frames(self, camera: str, frames: Iterable[tuple[Time, bytes]]) -> Iterator[float]:
        """Sends times and JPEGs as this is read, and gives how far results are safe."""
        requests = (
            capture_pb2.PushFramesRequest(time_s=seconds(at), jpeg=jpeg) for at, jpeg in frames
        )
        sent = chain([capture_pb2.PushFramesRequest(camera_id=camera)], requests)
        return (
            response.safe_until_s
            for response in self._exchange(capture_pb2.PushFramesRequest, sent)
        )

    def upload(
        self, camera: str, start: Time, files: Sequence[File], *, replace: bool = False
    ) -> Iterator[capture_pb2.UploadResponse]:
        """Sends the files as this is read. The last response has the totals."""
        total_bytes = sum(Path(each.path).stat().st_size for each in files)
        options = capture_pb2.UploadOptions(
            camera_id=camera, start_s=seconds(start), replace=replace, total_bytes=total_bytes
        )
        return self._exchange(
            capture_pb2.UploadRequest, with_files(capture_pb2.UploadRequest, options, files)
        )

    def analyze(
        self, options: ingest_pb2.AnalyzeOptions, files: Sequence[File]
    ) -> Generator[ingest_pb2.AnalyzeResponse]:
        return self._exchange(
            ingest_pb2.AnalyzeRequest, with_files(ingest_pb2.AnalyzeRequest, options, files)
        )
