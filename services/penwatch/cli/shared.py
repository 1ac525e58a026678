"""Options and the progress bar that several commands have."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

Models = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A model repository to use in place of the shipped one."),
]
Triton = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Run the models on this Triton server (gRPC, HOST:PORT)."),
]


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with how much is done. The bar shows only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=total or None)
        yield lambda done: bar.update(task, completed=done)
