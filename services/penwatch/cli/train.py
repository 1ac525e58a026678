"""`penwatch train`: your own detector, and the recipes of everything that is shipped trained."""

from pathlib import Path
from typing import Annotated

import typer

from penwatch.cli.shared import Models, Repository, say
from penwatch.cli.train_detector import detector
from penwatch.errors import PenwatchError

app = typer.Typer(
    help="Train on your own labels, or rerun the recipe of a shipped model.",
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
def sequence(
    out: Repository,
    data: Annotated[
        Path | None,
        typer.Argument(help="Labelled recordings or clips; simulated pens if not given."),
    ] = None,
    pens: Pens = 160,
    models: Models = None,
) -> None:
    """Train the aggression LSTM."""
    from penwatch.inference.source import ModelSource
    from penwatch.training.aggression.recipe import from_recordings, from_simulation
    from penwatch.training.publish import add_shipped_models

    if out.is_file():
        raise PenwatchError(f"{out} is a file, and the output needs a folder")
    candidate = (
        from_recordings(data, ModelSource(models), say) if data else from_simulation(pens, say)
    )
    version = candidate.publish(out)
    add_shipped_models(out)
    say(f"Wrote {version}")
    say(f"Use it: penwatch analyze VIDEO --out DIR --models {out}")


@app.command()
def welfare(
    out: JsonFile,
    meals: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[CSV]...",
            help="meals.csv files with labels filled in; simulated pens if not given.",
        ),
    ] = None,
    pens: Pens = 100,
) -> None:
    """Grow the welfare decision tree."""
    import json

    import numpy as np

    from penwatch.report.staging import staged
    from penwatch.training.fit_tree import grow_tree, read_meals, simulated_meals
    from penwatch.welfare.tree import drawn

    if out.resolve() in (path.resolve() for path in meals or ()):
        raise PenwatchError(f"{out} is both an input and the output")
    tree = grow_tree(
        np.concatenate([*map(read_meals, meals)]) if meals else simulated_meals(pens), say
    )
    with staged(out.parent) as folder:
        (folder / out.name).write_text(json.dumps(tree, indent=2) + "\n")
    say(f"{drawn(tree)}\nWrote {out}. To use it, name it as `tree` in the pen file.")


@app.command()
def tracker(out: JsonFile, pens: Pens = 24) -> None:
    """Tune the tracker's settings."""
    from penwatch.training.tune_tracker import tune_tracker

    tune_tracker(out, pens, say)
