"""A recording uploaded for a registered camera. It waits for services, and drops nothing."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from google.protobuf.message import Message

from penwatch.errors import PenwatchError
from penwatch.ingest.meter import Meter
from penwatch.ingest.sampling import choose
from penwatch.ingest.session import Patience, Session, Tools
from penwatch.pipeline.courier import merged
from penwatch.v1.capture_pb2 import UploadOptions, UploadResponse
from penwatch.v1.leases_pb2 import Assignment
from penwatch.v1.welfare_pb2 import RecordRequest, Span
from penwatch.video.recording import Recording, Segment

# Few enough that a fight's video is still on the reel when its clip is cut.
SECONDS_PER_CALL = 4


class Upload:
    """Results go a minute at a time, so that a minute is replaced all at once or not at all."""

    def __init__(
        self,
        options: UploadOptions,
        segments: Sequence[Segment],
        call: Callable[[Any], Any],
        check: Callable[[], None],
    ) -> None:
        self._options, self._call, self._check = options, call, check
        self._recording, self._meter = Recording(segments, hasty=True), Meter()
        self._patiently, self._totals = Patience(self._meter, check), UploadResponse()
        self._records, self._evidence = list[RecordRequest](), list[Message]()

    def progress(self) -> UploadResponse:
        response = UploadResponse(
            read_s=self._recording.end_s - self._recording.gaps_s, waiting_for=self._meter.waiting
        )
        response.MergeFrom(self._totals)
        return response

    def run(self, assignment: Assignment, tools: Tools, *, ahead: bool) -> None:
        start_s, recording = self._options.start_s, self._recording
        session = Session(
            assignment,
            tools,
            self._meter,
            self._patiently,
            self._send,
            time.time,
            SECONDS_PER_CALL,
            ahead,
        )
        frames = (replace(frame, time_s=start_s + frame.time_s) for frame in recording.frames())
        try:
            for _ in session.watch(choose(self._meter.reel.tapped(frames), every_frame=False)):
                self._check()
            self._flush()
        except PenwatchError as error:
            kept = f"; {self._totals.recorded_seconds} s had been recorded" * bool(
                self._totals.recorded_seconds
            )
            raise type(error)(f"{error}{kept}") from error
        totals = self._totals
        unused_s = (
            math.floor(recording.end_s - recording.gaps_s)
            - totals.recorded_seconds
            - totals.skipped_seconds
        )
        unused = f"{unused_s} s had a black, blocked or frozen picture, or an empty pen."
        totals.notes.extend(recording.notes + [unused] * (unused_s > 1))
        totals.MergeFrom(
            UploadResponse(done=True, span=Span(start_s=start_s, end_s=start_s + recording.end_s))
        )

    def _send(self, message: Message) -> None:
        if not isinstance(message, RecordRequest):
            self._evidence.append(message)
            return
        if self._records and _starts_anew(self._records[0], message):
            self._flush()
        self._records.append(message)

    def _flush(self) -> None:
        if self._records:
            request = merged(self._records)
            request.replace = self._options.replace
            response, totals = self._patiently(self._call, request), self._totals
            totals.recorded_seconds += response.new_seconds
            totals.skipped_seconds += response.repeated_seconds
            totals.replaced_seconds += response.replaced_seconds
        for message in self._evidence:
            self._patiently(self._call, message)
        self._records, self._evidence = [], []


def _starts_anew(first: RecordRequest, new: RecordRequest) -> bool:
    minutes = {request.frames[0].time_s // 60 for request in (first, new) if request.frames}
    return first.run.id != new.run.id or len(minutes) > 1
