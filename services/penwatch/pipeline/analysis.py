"""Analysing a recording in this process. A server's Analyze gives the same stream of messages."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace

from penwatch.inference.source import ModelSource
from penwatch.ingest.service import IngestService
from penwatch.pipeline.embedded import embedded_stages
from penwatch.v1 import ingest_pb2
from penwatch.video.recording import Segment


def analyze_here(
    options: ingest_pb2.AnalyzeOptions,
    segments: Sequence[Segment],
    models: ModelSource,
    meanwhile: Callable[[], object],
) -> Generator[ingest_pb2.AnalyzeResponse, None, None]:
    """`meanwhile` is called while the first frames are looked at."""
    with embedded_stages(models) as embedded:
        stages = replace(embedded, prepare=lambda: (embedded.prepare(), meanwhile()))
        ingest = IngestService(models.shelf(steady_shape=True), stages)
        yield from ingest.analyze_files(options, segments)
