"""`penwatch analyze`."""

import os
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from penwatch.cli.operating import parsed_time
from penwatch.cli.shared import HeadCount, Models, Triton, progress
from penwatch.clock import clock
from penwatch.errors import PenwatchError

ANNOTATED = "annotated.mp4"
LINES_SHOWN = 10


def analyze(
    context: typer.Context,
    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO...", help="Files, or a folder, of one camera.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the report and its tables.")
    ],
    head_count: HeadCount = None,
    pen: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A YAML file that describes the pen.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When the recording began, as 2027-03-01T07:30."),
    ] = None,
    every_frame: Annotated[
        bool, typer.Option("--every-frame", help="Analyse all frames, not one to ten a second.")
    ] = False,
    annotate: Annotated[
        bool, typer.Option("--annotate", help=f"Also write {ANNOTATED}, with boxes.")
    ] = False,
    profile: Annotated[
        Literal["fast", "paper"],
        typer.Option(help="fast: Ghost-YOLO alone. paper: YOLOv4 for activity beside it."),
    ] = "fast",
    detector: Annotated[
        str, typer.Option(metavar="NAME", help="Another model in the repository, to find animals.")
    ] = "",
    models: Models = None,
    triton: Triton = None,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", help="Send the video to `penwatch serve`, with PENWATCH_TOKEN."
        ),
    ] = None,
) -> None:
    """Turn a pen's video into a welfare report."""
    began = time.monotonic()
    from penwatch.helper import Helper
    from penwatch.pipeline import EMBEDDED_STAGES

    # Its imports take as long as those below, and run on another core.
    helper = None if server else context.with_resource(Helper(EMBEDDED_STAGES))
    from penwatch.inference.model import PAPER_DETECTOR
    from penwatch.inference.source import ModelSource
    from penwatch.pipeline.analysis import analyze_here
    from penwatch.report.annotate import write_annotated
    from penwatch.report.outputs import prepare_outputs, write_outputs
    from penwatch.report.staging import staged
    from penwatch.v1 import ingest_pb2
    from penwatch.video.plan import plan_recording, printable

    if sum(map(bool, (models, triton, server))) > 1:
        raise PenwatchError("give only one of --models, --triton and --server")
    if profile == "paper" and detector:
        raise PenwatchError("give only one of --profile paper and --detector")
    options = ingest_pb2.AnalyzeOptions(
        every_frame=every_frame, detector=PAPER_DETECTOR if profile == "paper" else detector
    )
    if pen:
        from penwatch.cli.pen_file import read_pen

        options.pen.CopyFrom(read_pen(pen))
    options.pen.head_count = head_count or options.pen.head_count
    start_time = parsed_time(start, "--start") if start else None
    annotated = (out / ANNOTATED).resolve()
    plan = plan_recording(videos, leave_out={annotated})
    if any(segment.path == annotated for segment in plan.segments):
        raise PenwatchError(
            f"{out / ANNOTATED} is both an input and an output; choose another --out"
        )

    if start_time := start_time or plan.start:
        options.day_time_s = 3600 * start_time.hour + 60 * start_time.minute + start_time.second
    if helper:
        source = ModelSource(models, triton, cached=True)
        responses = analyze_here(options, plan.segments, source, helper, prepare_outputs)
    else:
        responses = _on_server(str(server), options, plan.segments)
    name = options.pen.name or printable(videos[0].resolve().name)
    with staged(out) as folder, closing(responses):
        with progress("Analysing", plan.duration_s) as advance:
            analysis, summary = write_outputs(responses, plan, name, start_time, folder, advance)
        if annotate:
            with progress("Annotating", plan.duration_s) as advance:
                write_annotated(
                    plan.segments, analysis, folder / "tracks.csv", folder / ANNOTATED, advance
                )
    if annotated.exists() and not annotate:
        summary["notes"].append(f"{ANNOTATED} is from an earlier run.")
    print(
        *_closing_lines(summary, time.monotonic() - began),
        f"Report: {printable(str(out / 'report.html'))}",
        sep="\n",
    )


def _on_server(address: str, options: Any, segments: Sequence[Any]) -> Generator[Any, None, None]:
    from penwatch.client import Client, File, Tls

    files = (os.environ.get(f"PENWATCH_TLS_{name}") for name in ("CERT", "KEY", "CA"))
    cert, key, ca = (Path(name) if name else None for name in files)
    with Client(address, tls=Tls(cert, key, ca)) as client:
        yield from client.analyze(options, [File(each.path, each.offset_s) for each in segments])


def _trend_line(trend: dict[str, int]) -> str:
    return (
        f"The last day scored {trend['score']}, and the same hours of"
        f" earlier days {trend['usual']}."
    )


def _closing_lines(summary: dict[str, Any], elapsed_s: float) -> list[str]:
    video, estimated = summary["video"], " (estimated)" * summary["head_count_estimated"]
    verdict = (
        f"{summary['score']} out of 100"
        if summary["reason"] is None
        else f"not enough data ({summary['reason']})"
    )
    flags = [
        f"Animal {a['track_id']} needs a look: {a['reason']}."
        for a in summary["animals"]
        if a["verdict"] == "abnormal"
    ]
    fights = [
        f"Fight at {clock(e['start_s'])} to {clock(e['end_s'])}:"
        f" animals {e['track_a']} and {e['track_b']}."
        for e in summary["episodes"]
    ]
    lines = [
        f"Analysed {clock(video['observed_s'])} of video in {elapsed_s:.1f} s.",
        f"Head count {summary['head_count']}{estimated}, tracks {len(summary['animals'])},"
        f" coverage {summary['coverage']:.0%}.",
        f"Pen score: {verdict}.",
        *([_trend_line(summary["trend"])] if summary["trend"] else []),
    ]
    for group in (
        flags,
        fights or ["No fight was found."],
        summary["advice"],
        [f"Note: {note}" for note in summary["notes"]],
    ):
        lines += group[:LINES_SHOWN] + [f"... and {len(group) - LINES_SHOWN} more."] * (
            len(group) > LINES_SHOWN
        )
    return lines
