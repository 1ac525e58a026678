"""Options and the progress bar that several commands have."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from penwatch.errors import PenwatchError

if TYPE_CHECKING:
    from penwatch.inference.model import Model

Models = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A model repository to use in place of the shipped one."),
]
Repository = Annotated[
    Path, typer.Option(metavar="DIR", help="The model repository to add a version to.")
]
HeadCount = Annotated[
    int | None,
    typer.Option(min=1, max=500, metavar="N", help="Animals in the pen; estimated if not given."),
]
Triton = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Run the models on this Triton server (gRPC, HOST:PORT)."),
]

Fps = Annotated[
    float | None, typer.Option(min=0.01, max=1000, help="In place of seqinfo.ini's frameRate.")
]
SequenceModel = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="A sequence model, or its repository, in place of the shipped one."
    ),
]


say = partial(print, flush=True)


def model_path(given: Path | None) -> Path:
    """A name that is no path may be a shipped model's."""
    from penwatch.inference.model import DETECTOR
    from penwatch.inference.repository import SHIPPED_MODELS

    if given is None:
        return SHIPPED_MODELS / DETECTOR
    return (
        SHIPPED_MODELS / given
        if not given.exists() and (SHIPPED_MODELS / given).is_dir()
        else given
    )


def open_sequence_model(given: Path | None, triton: str | None = None) -> "Model":
    from penwatch.inference.local import LocalModel
    from penwatch.inference.model import SEQUENCE_MODEL
    from penwatch.inference.source import ModelSource

    if given and triton:
        raise PenwatchError("give only one of --model and --triton")
    if given and not (given / SEQUENCE_MODEL).is_dir():
        return LocalModel(model_path(given))
    return ModelSource(given, triton).open(SEQUENCE_MODEL)


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with how much is done. The bar shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=total or None)
        yield lambda done: bar.update(task, completed=done)
