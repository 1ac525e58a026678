"""`penwatch track`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from penwatch.cli.shared import Fps, HeadCount, progress
from penwatch.errors import PenwatchError


def track(
    sequence: Annotated[Path, typer.Argument(help="A MOTChallenge folder with det/det.txt.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The MOTChallenge file to write.")],
    head_count: HeadCount = None,
    method: Annotated[
        Literal["pen", "centroid"],
        typer.Option(help="centroid is the lamb paper's, as a baseline."),
    ] = "pen",
    online: Annotated[
        bool, typer.Option("--online", help="Write only what was detected, as `analyze` does.")
    ] = False,
    fps: Fps = None,
) -> None:
    """Give a file of detections lasting identities."""
    import numpy as np

    from penwatch import mot
    from penwatch.report.staging import staged
    from penwatch.tracking.centroid import CentroidTracker
    from penwatch.tracking.hindsight import finished
    from penwatch.tracking.settings import Settings
    from penwatch.tracking.tracker import Tracker

    source = sequence / "det" / "det.txt"
    if out.resolve() == source.resolve():
        raise PenwatchError(f"{out} is both an input and the output")
    detections, info = mot.read_rows(source), mot.read_info(sequence, fps)
    tracker = (
        Tracker(Settings.load(), head_count or 0, info.size)
        if method == "pen"
        else CentroidTracker(head_count or 0)
    )
    tables = []
    with progress("Tracking", detections[-1, mot.FRAME]) as advance:
        for frame in mot.frames_of(detections, info.fps):
            tables.append(mot.rows_of(tracker.step(frame)))
            advance(frame.index)
    rows = np.concatenate(tables)
    if method == "pen" and not online:
        rows = finished(rows, info.fps)
    with staged(out.parent) as folder:
        mot.write_rows(rows, folder / out.name)
    print(f"Tracks: {len(np.unique(rows[:, mot.ID]))}. Boxes: {len(rows)}. Written to {out}.")
