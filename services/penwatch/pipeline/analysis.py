"""Analysing a recording here or on a server. Both give the same stream of messages."""

import tempfile
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from penwatch.inference.source import ModelSource
from penwatch.pipeline.roles import Role
from penwatch.v1 import ingest_pb2
from penwatch.video.recording import Segment

CHUNK_BYTES = 2**20


def analyze_here(
    options: ingest_pb2.AnalyzeOptions, segments: Sequence[Segment], models: ModelSource
) -> Generator[ingest_pb2.AnalyzeResponse, None, None]:
    from penwatch.pipeline.wiring import services

    with (
        tempfile.TemporaryDirectory(prefix="penwatch-") as data,
        services(set(Role), models, Path(data), {}) as here,
    ):
        yield from here[Role.INGEST].analyze_files(options, segments)


def analyze_on_server(
    options: ingest_pb2.AnalyzeOptions, segments: Sequence[Segment], address: str
) -> Generator[ingest_pb2.AnalyzeResponse, None, None]:
    from penwatch.runtime.client import remote_service

    with remote_service(Role.INGEST, address) as ingest:
        yield from ingest.analyze(_upload(options, segments))


def _upload(
    options: ingest_pb2.AnalyzeOptions, segments: Sequence[Segment]
) -> Iterator[ingest_pb2.AnalyzeRequest]:
    yield ingest_pb2.AnalyzeRequest(options=options)
    for segment in segments:
        yield ingest_pb2.AnalyzeRequest(
            segment=ingest_pb2.Segment(name=segment.name, offset_s=segment.offset_s)
        )
        with segment.path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield ingest_pb2.AnalyzeRequest(data=chunk)
