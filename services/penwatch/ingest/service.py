"""The ingest service: a recording in, progress and a report out."""

import math
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby
from pathlib import Path

from penwatch.clock import clock
from penwatch.errors import PenwatchError
from penwatch.inference.model import DETECTOR, Model
from penwatch.ingest.album import Album
from penwatch.ingest.looks import Look, Watcher, choose
from penwatch.ingest.profile import Profile
from penwatch.pipeline.run import Stages, run_pipeline
from penwatch.v1 import common_pb2, ingest_pb2, welfare_pb2
from penwatch.video.recording import Recording, Segment

SECONDS_PER_CALL = 4
DOWNED_PICTURES = 12
MOST_UPLOAD_BYTES = 32 * 2**30
LONGEST_RECORDING_S = 400 * 86_400


class IngestService:
    def __init__(self, open_model: Callable[[str], Model], stages: Stages) -> None:
        self._open_model, self._stages = cache(open_model), stages
        # A server whose default detector is missing should not start.
        Profile(self._open_model, DETECTOR)

    def analyze(
        self, requests: Iterator[ingest_pb2.AnalyzeRequest]
    ) -> Iterator[ingest_pb2.AnalyzeResponse]:
        with tempfile.TemporaryDirectory(prefix="penwatch-") as folder:
            yield from self.analyze_files(*_receive(requests, Path(folder)))

    def analyze_files(
        self, options: ingest_pb2.AnalyzeOptions, segments: Sequence[Segment]
    ) -> Iterator[ingest_pb2.AnalyzeResponse]:
        with tempfile.TemporaryFile(prefix="penwatch-") as stills:
            yield from self._analyze(options, segments, Album(stills))

    def _analyze(
        self, options: ingest_pb2.AnalyzeOptions, segments: Sequence[Segment], album: Album
    ) -> Iterator[ingest_pb2.AnalyzeResponse]:
        if not all(0 <= (segment.offset_s or 0) <= LONGEST_RECORDING_S for segment in segments):
            raise PenwatchError(
                "the files of one recording must start within 400 days of the first"
            )
        profile = Profile(self._open_model, options.detector or DETECTOR)
        name = uuid.uuid4().hex
        query = welfare_pb2.GetReportRequest(camera_id=name, end_s=1, pen=options.pen)
        if options.HasField("day_time_s"):
            query.day_time_s = options.day_time_s
        if options.pen.tree:
            # A faulty tree is better refused now than after an hour's work.
            self._stages.get_report(query)
        recording = Recording(segments)
        frames = recording.frames()
        first = next(frames)
        watcher = Watcher(profile, first)
        run = common_pb2.Run(id=name, camera_id=name, width=first.size[0], height=first.size[1])
        batches = _batches(
            watcher.looks(choose(chain([first], frames), options.every_frame)), album
        )

        models = [detector.manifest.provenance for detector in profile.detectors]
        analysis = ingest_pb2.Analysis(run=run, models=models)
        for step in run_pipeline(run, options.pen, batches, self._stages, album.snapshot):
            album.consider(step.frames)
            analysis.frames_analysed += len(step.frames)
            progress = ingest_pb2.Progress(
                read_s=recording.end_s - recording.gaps_s, frames=step.frames
            )
            yield ingest_pb2.AnalyzeResponse(progress=progress)

        query.end_s = recording.end_s
        report = self._stages.get_report(query).report
        for place in report.downed[-DOWNED_PICTURES:]:
            place.snapshot = album.still(place.start_s, place.end_s)
        if options.pen.feeding_times_s and not options.HasField("day_time_s"):
            analysis.notes.append(
                "The feeding times were not used, as the recording's start is not known."
            )
        overview, picture = album.overview(report)
        blank = (
            f"For {clock(watcher.blank_s)} the picture was black or blocked; that time is unknown."
        )
        analysis.MergeFrom(
            ingest_pb2.Analysis(
                report=report,
                models=[step.model],
                notes=recording.notes + [blank] * (watcher.blank_s >= 1),
                cut_off=recording.cut_off,
                frames_read=recording.frames_read,
                overview=overview,
                overview_picture=picture,
            )
        )
        yield ingest_pb2.AnalyzeResponse(analysis=analysis)


def _batches(looks: Iterable[Look], album: Album) -> Iterator[list[common_pb2.Frame]]:
    """Whole seconds, as Record requires."""
    for _, group in groupby(looks, lambda look: math.floor(look.frame.time_s / SECONDS_PER_CALL)):
        batch = []
        for look in group:
            album.remember(look)
            batch.append(look.frame.to_message())
        yield batch


def _receive(
    requests: Iterable[ingest_pb2.AnalyzeRequest], folder: Path
) -> tuple[ingest_pb2.AnalyzeOptions, list[Segment]]:
    """Store the uploaded files, under names of our own."""
    options, received = ingest_pb2.AnalyzeOptions(), 0
    segments: list[Segment] = []
    for request in requests:
        if request.HasField("options"):
            options = request.options
        elif request.HasField("segment"):
            offset_s = request.segment.offset_s if request.segment.HasField("offset_s") else None
            segments.append(Segment(folder / str(len(segments)), request.segment.name, offset_s))
            segments[-1].path.touch()
        elif not segments:
            raise PenwatchError("data came before any segment")
        elif (received := received + len(request.data)) > MOST_UPLOAD_BYTES:
            raise PenwatchError("the upload is larger than the limit of 32 GiB")
        else:
            with segments[-1].path.open("ab") as file:
                file.write(request.data)
    if not segments:
        raise PenwatchError("no segment was sent")
    return options, segments
