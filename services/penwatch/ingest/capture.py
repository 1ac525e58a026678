"""The calls that bring pictures to ingest: pushed frames, uploads and single pictures."""

import itertools
import math
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

from penwatch.caller import Caller
from penwatch.errors import ConflictError, ForbiddenError, LimitError, NotFoundError, PenwatchError
from penwatch.frames import LONGEST_HOLD_S, Frame
from penwatch.inference.model import DETECTOR, Model
from penwatch.ingest.detector import Detector
from penwatch.ingest.fleet import Fleet
from penwatch.ingest.meter import Meter
from penwatch.ingest.profile import check_model_name
from penwatch.ingest.receiving import check_offsets, check_size, receive
from penwatch.ingest.sampling import choose
from penwatch.ingest.session import Patience, Session
from penwatch.ingest.timekeeping import Era
from penwatch.ingest.uploads import Upload
from penwatch.names import pen_of
from penwatch.pipeline.spool import State
from penwatch.v1 import capture_pb2 as api
from penwatch.v1.access_pb2 import ROLE_INGEST
from penwatch.v1.leases_pb2 import Assignment
from penwatch.v1.registry_pb2 import GetCameraRequest, GetPenRequest
from penwatch.video.frame import SourceFrame
from penwatch.video.live import USUAL_FRAME_S
from penwatch.video.stills import decode_still

UPLOADS_AT_ONCE, AHEAD_S, EARLIEST_S = 2, 60, 1e9
# An upload must leave this much of the disk for the spool and the database.
SPARE_BYTES = 2**30


class CaptureService:
    def __init__(
        self,
        fleet: Fleet,
        call: Callable[[Any], Any],
        open_model: Callable[[str], Model],
        scratch: Path,
    ) -> None:
        """`open_model` is for single pictures, which come in all shapes."""
        self._open_model = open_model
        self._fleet, self._call, self._scratch = fleet, call, scratch
        self._uploads = threading.BoundedSemaphore(UPLOADS_AT_ONCE)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()

    def push_frames(
        self, requests: Iterator[api.PushFramesRequest], caller: Caller
    ) -> Iterator[api.PushFramesResponse]:
        fleet, first, meter = self._fleet, next(requests), Meter()
        assignment, era, failures = (
            fleet.pushed_assignment(first.camera_id),
            fleet.era,
            list[Exception](),
        )
        # The first message may hold nothing but the camera's id.
        first = first if first.jpeg else next(requests, first)
        send = partial(fleet.send, None if first.time_s else era)
        session = Session(
            assignment,
            fleet.tools,
            meter,
            Patience(meter, caller.check),
            send,
            lambda: fleet.era.now(),
        )

        def frames(still_ours: Callable[[], bool]) -> Iterator[SourceFrame]:
            # Whatever ends the stream, the frames before it are still recorded.
            try:
                for frame in self._decoded(
                    itertools.chain([first], requests), assignment.camera.id, era
                ):
                    meter.counts.frames_decoded += 1
                    meter.counts.last_frame_s = fleet.era.now()
                    yield frame
                    caller.check()
                    if not still_ours():
                        raise NotFoundError(
                            "the camera has been changed, and takes no more frames here"
                        )
            except Exception as error:
                failures.append(error)

        with fleet.pushing(session) as still_ours:
            for safe_s in session.watch(
                choose(meter.reel.tapped(frames(still_ours)), every_frame=False)
            ):
                yield api.PushFramesResponse(safe_until_s=safe_s)
        for failure in failures:
            raise failure

    def upload(
        self, requests: Iterator[api.UploadRequest], caller: Caller
    ) -> Iterator[api.UploadResponse]:
        options = next(requests).options
        if options.replace and caller.token.role == ROLE_INGEST:
            raise ForbiddenError("replacing stored time needs an operator's token")
        self._check_time(options.start_s)
        check_size(options.total_bytes)
        if options.total_bytes > shutil.disk_usage(self._scratch).free - SPARE_BYTES:
            raise LimitError("the server has too little free disk for the upload")
        camera = self._call(GetCameraRequest(camera_id=options.camera_id)).camera
        if camera.pictures_only:
            raise ConflictError(
                f"{camera.id} only gives pictures; upload for the pen's scoring camera"
            )
        assignment = Assignment(
            camera=camera, pen=self._call(GetPenRequest(pen_id=pen_of(camera.id))).pen
        )
        if not self._uploads.acquire(blocking=False):
            raise LimitError(f"a replica takes {UPLOADS_AT_ONCE} uploads at once; try again later")
        try:
            with (
                tempfile.TemporaryDirectory(dir=self._scratch) as folder,
                ThreadPoolExecutor(1) as pool,
            ):
                _, segments = receive(requests, Path(folder))
                check_offsets(segments)
                upload = Upload(options, segments, self._call, caller.check)
                # Beside live cameras it keeps to one core.
                work = pool.submit(
                    upload.run, assignment, self._fleet.tools, ahead=self._fleet.is_idle
                )
                while wait([work], timeout=1).not_done:
                    yield upload.progress()
                work.result()
                yield upload.progress()
        finally:
            self._uploads.release()

    def detect(self, request: api.DetectRequest) -> api.DetectResponse:
        check_model_name(name := request.detector or DETECTOR)
        if not 0 <= request.min_score <= 1:
            raise PenwatchError("min_score must be from 0 to 1")
        source, detector = decode_still(request.picture), Detector(self._open_model(name))
        least = (
            request.min_score
            if request.HasField("min_score")
            else detector.manifest.settings["min_score"]
        )
        found = detector.detect_picture(source.rgb(source.size), least)
        frame = Frame(
            0,
            0,
            0,
            0,
            found.boxes,
            found.scores,
            found.activities,
            found.fight_boxes,
            False,
            found.inference_ms,
        )
        width, height = source.size
        return api.DetectResponse(
            frame=frame.to_message(), width=width, height=height, model=detector.manifest.provenance
        )

    def _decoded(
        self, requests: Iterator[api.PushFramesRequest], camera_id: str, era: Era
    ) -> Iterator[SourceFrame]:
        last_s, stamped = -math.inf, None
        for index, request in enumerate(requests):
            if request.camera_id not in ("", camera_id) or stamped not in (
                None,
                bool(request.time_s),
            ):
                raise PenwatchError(
                    "a stream is of one camera, and gives a time for all frames or none"
                )
            if stamped := bool(request.time_s):
                self._check_time(request.time_s)
            time_s = request.time_s or max(era.now(), last_s + 1e-3)
            if time_s <= last_s:
                raise PenwatchError(f"frame {index} is not later than the one before")
            step_s = time_s - last_s if time_s - last_s <= LONGEST_HOLD_S else USUAL_FRAME_S
            yield decode_still(request.jpeg, index, last_s := time_s, step_s)

    def _check_time(self, time_s: float) -> None:
        era = self._fleet.era
        if not EARLIEST_S < time_s < (era.now() + AHEAD_S if era.state is State.READY else 1e10):
            raise PenwatchError(
                "a time must be in Unix seconds and not in the future; check the sender's clock"
            )
