"""`penwatch train detector`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from penwatch.cli import data_options as options
from penwatch.cli.shared import model_path, say
from penwatch.errors import PenwatchError

if TYPE_CHECKING:
    from penwatch.networks.catalogue import Design
    from penwatch.training.datasets.loading import Item
    from penwatch.training.datasets.reading import Reading
    from penwatch.training.recipes import Recipe


def detector(
    data: options.Data,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The run's folder. Training resumes from it.")
    ],
    recipe_name: options.RecipeName = "farm",
    start: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="PATH",
            help="The run or model to fine-tune; by default the shipped one.",
        ),
    ] = None,
    network: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Start afresh with one of `penwatch networks`."),
    ] = None,
    width: Annotated[float, typer.Option(help="The width of a fresh YOLOv4.")] = 1,
    size: Annotated[
        int, typer.Option(metavar="PX", show_default=False, help="The longer side of its input.")
    ] = 0,
    minutes: options.Minutes = None,
    epochs: options.Epochs = None,
    augment: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=CHANCE", help="Change an augmentation. Repeatable."),
    ] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Check the labels, write preview.jpg, and stop.")
    ] = False,
    device: options.Device = None,
    classes: options.Classes = None,
    names: options.Names = None,
    format: options.Format = None,
) -> None:
    """Train a detector on your own labelled pictures; by default, fine-tune for 15 minutes."""
    from penwatch.networks.catalogue import Design
    from penwatch.report.text import aligned
    from penwatch.training.checkpoint import Checkpoint
    from penwatch.training.evaluation.output import table, write_evaluation
    from penwatch.training.fit_detector import choose_device
    from penwatch.training.own_detector import Job, train_own
    from penwatch.training.recipes import RECIPES

    if out.resolve() in [path.resolve() for path in data]:
        raise PenwatchError(f"{out} is both an input and the output")
    recipe = RECIPES[recipe_name].with_chances(augment or []).lasting(minutes, epochs)
    if start or (recipe.fine_tunes and not network):
        if network or width != 1:
            raise PenwatchError(
                "--network and --width are for a fresh start, and not for fine-tuning"
            )
        start = model_path(start)
        design = Checkpoint.load(start).design
        design = replace(design, size_px=size or design.size_px)
    else:
        design = Design(network or recipe.network, width, size)
    job = Job(recipe, design, start, choose_device(device))
    items, notes = load(data, options.reading(classes, names, format), recipe, design)
    if preview:
        return _write_preview(items, recipe, design, out)
    before, after = train_own(job, items, out, say)
    if before:
        say(f"On the held-out pictures, before:\n{aligned(table(before))}")
    say(f"On the held-out pictures, after:\n{aligned(table(after))}")
    write_evaluation(after, out.resolve().name, notes, out)
    return say(f"Curves: {out / 'evaluation.html'}\nNext: penwatch export {out} --out MODELS")


def load(
    data: list[Path], reading: "Reading", recipe: "Recipe", design: "Design"
) -> tuple[list["Item"], list[str]]:
    from penwatch.training.classes import KINDS
    from penwatch.training.datasets.loading import load_and_split
    from penwatch.training.datasets.reading import open_sets

    with open_sets(data, reading) as (pictures, notes):
        items, leakage = load_and_split(
            pictures, design.side_px, recipe.val_share, recipe.test_share
        )
    parts = Counter(item.part or "left out" for item in items)
    boxes = Counter(KINDS[kind] for picture in pictures for kind in picture.kinds)
    for title, counts in (("Pictures", parts), ("Boxes", boxes)):
        say(
            f"{title}: {', '.join(f'{count} {name}' for name, count in counts.most_common()) or 0}."
        )
    options.show_notes(notes + leakage)
    if not leakage:
        say("No copy of a training picture, and no frame of its video, was found among the others.")
    return items, notes + leakage


def _write_preview(items: list["Item"], recipe: "Recipe", design: "Design", out: Path) -> None:
    from penwatch.report.staging import staged
    from penwatch.training.augment.preview import preview
    from penwatch.video.pictures import encode_jpeg

    train = [item.example for item in items if item.part == "train"]
    with staged(out) as folder:
        (folder / "preview.jpg").write_bytes(
            encode_jpeg(preview(train, recipe.chances, design.side_px))
        )
    say(f"Wrote {out / 'preview.jpg'}")
