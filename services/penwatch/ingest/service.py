"""The ingest service: a recording in, progress and a report out."""

import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from penwatch.ahead import read_ahead
from penwatch.clock import clock
from penwatch.inference.model import DETECTOR, Model
from penwatch.ingest.album import Album
from penwatch.ingest.looks import Look, Watcher, in_batches
from penwatch.ingest.profile import Profile
from penwatch.ingest.receiving import check_offsets, receive
from penwatch.ingest.sampling import choose
from penwatch.pipeline.run import Stages, run_pipeline
from penwatch.v1 import common_pb2, ingest_pb2, welfare_pb2
from penwatch.video.recording import Recording, Segment

# Longer calls are cheaper, but a fight's picture must still be in the album when it is reported.
SECONDS_PER_CALL, LOOKS_AHEAD = 10, 32
DOWNED_PICTURES = 12


class IngestService:
    def __init__(
        self,
        open_model: Callable[[str], Model],
        stages: Stages,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> None:
        """`meanwhile` is called when there is nothing to do but wait for the first looks."""
        self._open_model, self._stages, self._meanwhile = open_model, stages, meanwhile

    def analyze(
        self, requests: Iterator[ingest_pb2.AnalyzeRequest]
    ) -> Iterator[ingest_pb2.AnalyzeResponse]:
        with tempfile.TemporaryDirectory(prefix="penwatch-") as folder:
            options, segments = receive(requests, Path(folder))
            yield from self.analyze_files(options or ingest_pb2.AnalyzeOptions(), segments)

    def analyze_files(
        self, options: ingest_pb2.AnalyzeOptions, segments: Sequence[Segment]
    ) -> Iterator[ingest_pb2.AnalyzeResponse]:
        with tempfile.TemporaryFile(prefix="penwatch-") as stills, ExitStack() as stack:
            yield from self._analyze(options, segments, Album(stills), stack)

    def _analyze(
        self,
        options: ingest_pb2.AnalyzeOptions,
        segments: Sequence[Segment],
        album: Album,
        stack: ExitStack,
    ) -> Iterator[ingest_pb2.AnalyzeResponse]:
        check_offsets(segments)
        profile = Profile(self._open_model, options.detector or DETECTOR)
        name = uuid.uuid4().hex
        query = welfare_pb2.GetReportRequest(camera_id=name, end_s=1, pen=options.pen)
        if options.HasField("day_time_s"):
            query.day_time_s = options.day_time_s
        if options.pen.tree:
            # A faulty tree is better refused now than after an hour's work.
            self._stages.get_report(query)
        recording = Recording(segments, hasty=not options.every_frame)
        frames = recording.frames()
        first = next(frames)
        watcher = Watcher(profile, first, every_frame=options.every_frame)
        run = common_pb2.Run(id=name, camera_id=name, width=first.size[0], height=first.size[1])
        chosen = choose(chain([first], frames), options.every_frame)
        looks = stack.enter_context(read_ahead(watcher.looks(chosen), LOOKS_AHEAD))
        self._meanwhile()
        batches = (
            [look.frame.to_message() for look in batch]
            for batch in in_batches(_remembered(looks, album), SECONDS_PER_CALL)
        )

        models = [detector.manifest.provenance for detector in profile.detectors]
        analysis = ingest_pb2.Analysis(run=run, models=models)
        for step in run_pipeline(run, lambda _: options.pen, batches, self._stages, album.snapshot):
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
            f"For {clock(watcher.blank_s)} the picture was black, blocked or frozen;"
            " that time is unknown."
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


def _remembered(looks: Iterable[Look], album: Album) -> Iterator[Look]:
    for look in looks:
        album.remember(look)
        yield look
