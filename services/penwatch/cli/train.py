"""`penwatch train` and `penwatch export`: the recipes of everything that is shipped trained."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Rerun the recipe of a shipped model.", no_args_is_help=True, rich_markup_mode=None
)
say = partial(print, flush=True)
Corpus = Annotated[Path, typer.Argument(help="The starter corpus; the model card has its layout.")]
Pens = Annotated[int, typer.Option(min=1, help="How many simulated pens to learn from.")]
Repository = Annotated[
    Path, typer.Option(metavar="DIR", help="The model repository to add a version to.")
]
JsonFile = Annotated[Path, typer.Option(metavar="FILE", help="The JSON file to write.")]


@app.command()
def starter(
    images: Corpus,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The run's folder. Training resumes from it.")
    ],
    minutes: Annotated[
        float, typer.Option(min=0.01, help="Training time in all, earlier runs included.")
    ] = 105,
) -> None:
    """Train the Ghost-YOLO detector, on a GPU if there is one."""
    from penwatch.training.starter import train_starter

    say(f"Wrote {train_starter(images, out, minutes, say)}")


@app.command()
def sheets(
    images: Corpus,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the sheets.")],
) -> None:
    """Write contact sheets of crops whose activity is worth labelling next."""
    from penwatch.report.staging import staged
    from penwatch.training.activity_labels import cut_crops, embed, read_labels
    from penwatch.training.contact_sheets import write_sheets
    from penwatch.training.corpus import load_corpus

    crops = cut_crops(load_corpus(images))
    with staged(out) as folder:
        write_sheets(crops, embed(crops), read_labels(), folder)
    say(f"Wrote {out}")


@app.command()
def sequence(out: Repository, pens: Pens = 200) -> None:
    """Train the aggression LSTM."""
    from penwatch.training.fit_sequence import train_sequence

    say(f"Wrote {train_sequence(out, pens, say)}")


@app.command()
def welfare(out: JsonFile, pens: Pens = 120) -> None:
    """Grow the welfare decision tree."""
    from penwatch.training.fit_tree import train_tree

    train_tree(out, pens, say)


@app.command()
def tracker(out: JsonFile, pens: Pens = 24) -> None:
    """Tune the tracker's settings."""
    from penwatch.training.tune_tracker import tune_tracker

    tune_tracker(out, pens, say)


def export(
    checkpoint: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="A detector.safetensors.")
    ],
    out: Repository,
) -> None:
    """Write a trained detector as ONNX, after checking it against torch."""
    from penwatch.training.export import export_detector

    say(f"Wrote {export_detector(checkpoint, out)}")
