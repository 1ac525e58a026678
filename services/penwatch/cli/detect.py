"""`penwatch detect`."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from penwatch.cli.data_options import open_detector
from penwatch.cli.shared import Triton, model_path, progress
from penwatch.errors import PenwatchError

if TYPE_CHECKING:
    from penwatch.ingest.detector import Detections


def detect(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Pictures, or folders of them.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The COCO file to write.")],
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A detector's folder, or a shipped one's name."),
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The weakest box to keep; by default the model's own."),
    ] = None,
    triton: Triton = None,
) -> None:
    """Find sheep and their activities in pictures."""
    from penwatch.inference.model import PARALLEL_CALLS
    from penwatch.inference.source import ModelSource
    from penwatch.ingest.detector import Detector
    from penwatch.report.coco import coco_document
    from penwatch.report.staging import staged
    from penwatch.video.pictures import find_pictures, read_picture

    pictures = find_pictures(paths)
    if out.resolve() in {path.resolve() for path in pictures}:
        raise PenwatchError(f"{out} is both an input and the output")
    folder = model_path(model)
    detector = (
        Detector(ModelSource(triton=triton).open(folder.name)) if triton else open_detector(folder)
    )
    threshold = detector.manifest.settings["min_score"] if min_score is None else min_score

    def look(path: Path) -> tuple[str, tuple[int, int], "Detections"] | None:
        try:
            pixels = read_picture(path)
        except PenwatchError as error:
            if path in paths:
                raise
            print(f"Note: {error}, so it was left out.", file=sys.stderr)
            return None
        return (
            pictures[path],
            (pixels.shape[1], pixels.shape[0]),
            detector.detect_picture(pixels, threshold),
        )

    results = []
    with (
        ThreadPoolExecutor(PARALLEL_CALLS) as pool,
        progress("Detecting", len(pictures)) as advance,
    ):
        for done, result in enumerate(pool.map(look, pictures), 1):
            results += [result] if result else []
            advance(done)
    if not results:
        raise PenwatchError("none of the pictures could be read")
    document = coco_document(results)
    with staged(out.parent) as folder:
        (folder / out.name).write_text(json.dumps(document) + "\n")
    print(
        f"Sheep found: {len(document['annotations'])}. Pictures: {len(results)}. Written to {out}."
    )
