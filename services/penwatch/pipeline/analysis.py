"""Analysing a recording with no server. A server's Analyze gives the same stream of messages."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import fields
from functools import partial

from penwatch.helper import Helper
from penwatch.inference.source import ModelSource
from penwatch.ingest.service import IngestService
from penwatch.pipeline.run import Stages
from penwatch.v1 import ingest_pb2
from penwatch.video.recording import Segment


def analyze_here(
    options: ingest_pb2.AnalyzeOptions,
    segments: Sequence[Segment],
    models: ModelSource,
    helper: Helper,
    meanwhile: Callable[[], object] = lambda: None,
) -> Generator[ingest_pb2.AnalyzeResponse]:
    """`helper` is one of EMBEDDED_STAGES. `meanwhile` is called while the detector compiles."""
    helper.begin(models)
    stages = Stages(*(partial(helper.call, stage.name) for stage in fields(Stages)))
    ingest = IngestService(models.shelf(steady_shape=True), stages, meanwhile)
    yield from ingest.analyze_files(options, segments)
    helper.dismiss()
