"""`penwatch train`: your own detector, and the recipes of everything that is shipped trained."""

from pathlib import Path
from typing import Annotated

import typer

from penwatch.cli.shared import Repository, say
from penwatch.cli.train_detector import detector

app = typer.Typer(
    help="Train a detector, or rerun the recipe of a shipped model.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.command()(detector)
Corpus = Annotated[Path, typer.Argument(help="The starter corpus; the model card has its layout.")]
Pens = Annotated[int, typer.Option(min=1, help="How many simulated pens to learn from.")]
JsonFile = Annotated[Path, typer.Option(metavar="FILE", help="The JSON file to write.")]


@app.command()
def starter(
    images: Corpus,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The run's folder. Training resumes from it.")
    ],
    minutes: Annotated[
        float, typer.Option(min=0.01, help="Training time in all, earlier runs included.")
    ] = 180,
    network: Annotated[
        str, typer.Option(metavar="NAME", help="One of `penwatch networks`.")
    ] = "ghost-yolo-small",
    width: Annotated[float, typer.Option(help="The width of YOLOv4.")] = 1,
) -> None:
    """Train a shipped detector afresh, on a GPU if there is one."""
    from penwatch.networks.catalogue import Design
    from penwatch.training.starter.recipe import train_starter

    say(f"Wrote {train_starter(images, out, Design(network, width), minutes, say)}")


@app.command()
def sheets(
    images: Corpus,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the sheets.")],
) -> None:
    """Write contact sheets of crops whose activity is worth labelling next."""
    from penwatch.report.staging import staged
    from penwatch.training.starter.activity_labels import cut_crops, embed, read_labels
    from penwatch.training.starter.contact_sheets import write_sheets
    from penwatch.training.starter.corpus import load_corpus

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
