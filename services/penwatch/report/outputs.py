"""From the stream of an analysis to its files."""

from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from penwatch.report.tables import (
    TRACK_COLUMNS,
    own_version,
    summarize,
    write_tables,
    write_track_rows,
)
from penwatch.v1 import ingest_pb2
from penwatch.video.plan import Plan


def prepare_outputs() -> None:
    """What the files need loaded. Done while the video is read, it does not hold up the end."""
    from penwatch.report.page import compiled_templates

    compiled_templates()
    own_version()


def write_outputs(
    responses: Iterable[ingest_pb2.AnalyzeResponse],
    plan: Plan,
    pen_name: str,
    start: datetime | None,
    folder: Path,
    advance: Callable[[float], None],
) -> tuple[ingest_pb2.Analysis, dict[str, Any]]:
    """Tracks go to disk as they arrive, so memory does not grow with the video."""
    analysis = ingest_pb2.Analysis(notes=plan.notes)
    with (folder / "tracks.csv").open("w", newline="", encoding="utf-8") as tracks:
        tracks.write(TRACK_COLUMNS + "\n")
        for response in responses:
            if response.HasField("progress"):
                write_track_rows(tracks, response.progress.frames, start)
                advance(response.progress.read_s)
            else:
                analysis.MergeFrom(response.analysis)
    from penwatch.report.page import write_page

    summary = summarize(analysis, pen_name, [segment.name for segment in plan.segments], start)
    write_tables(summary, folder)
    write_page(summary, analysis, folder / "report.html")
    return analysis, summary
