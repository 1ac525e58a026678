"""Options of the commands that read labelled pictures or a trained detector."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from penwatch.errors import PenwatchError

if TYPE_CHECKING:
    from penwatch.ingest.detector import Detector
    from penwatch.training.datasets.reading import Reading

Data = Annotated[
    list[Path],
    typer.Argument(metavar="DATA...", help="Folders or zips of YOLO, COCO or Pascal VOC labels."),
]
Classes = Annotated[
    list[str] | None,
    typer.Option(
        "--class",
        metavar="NAME=MEANING",
        help="As standing, lying, eating, sheep, aggression or ignore. Repeatable.",
    ),
]
Names = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help="The class names in order: a list, or a data.yaml.",
    ),
]
Format = Annotated[
    Literal["yolo", "coco", "voc"] | None,
    typer.Option("--format", help="Which labels to read, where a set has several kinds."),
]
ModelPath = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="PATH",
        help="A run's folder, a model's folder, or a shipped model's name.",
    ),
]
Device = Annotated[
    Literal["cpu", "cuda"] | None, typer.Option(help="By default CUDA, if there is a device.")
]
Minutes = Annotated[
    float | None, typer.Option(min=0.01, help="Training time in all, earlier starts included.")
]
Epochs = Annotated[int | None, typer.Option(min=1, help="Passes over the training pictures.")]
RecipeName = Annotated[
    Literal["farm", "aggression-paper", "lamb-paper"],
    typer.Option("--recipe", help="farm fine-tunes; the papers' recipes start afresh."),
]


def reading(classes: list[str] | None, names: Path | None, format: str | None) -> "Reading":
    from penwatch.training.classes import parse_class_map
    from penwatch.training.datasets.reading import Reading

    return Reading(parse_class_map(classes or []), names, format)


def open_detector(path: Path) -> "Detector":
    """A checkpoint is exported first, so that it is judged as it would be served."""
    from penwatch.inference.local import LocalModel
    from penwatch.inference.model import CHECKPOINT
    from penwatch.ingest.detector import Detector

    if not path.exists():
        raise PenwatchError(f"{path} does not exist")
    if path.is_dir() and ((path / "manifest.json").exists() or not (path / CHECKPOINT).exists()):
        return Detector(LocalModel(path))
    from penwatch.training.checkpoint import Checkpoint
    from penwatch.training.export import detector_candidate

    return Detector(detector_candidate(Checkpoint.load(path)).open())


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr, flush=True)
