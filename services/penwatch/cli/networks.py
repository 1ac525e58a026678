"""`penwatch networks`."""

import csv
from pathlib import Path
from typing import Annotated

import typer

from penwatch.cli import data_options as options
from penwatch.cli.shared import progress, say
from penwatch.cli.train_detector import load
from penwatch.errors import PenwatchError

SCORES = {"precision": "P", "recall": "R", "f1": "F1", "ap50": "mAP50"}


def networks(
    chosen: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME...]", help="By default all.")
    ] = None,
    data: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Also train and score each on this set."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For networks.csv, and a run of each network."),
    ] = None,
    recipe_name: options.RecipeName = "aggression-paper",
    width: Annotated[float, typer.Option(help="The width of YOLOv4.")] = 1,
    size: Annotated[
        int, typer.Option(metavar="PX", show_default=False, help="The side of every input.")
    ] = 0,
    minutes: options.Minutes = None,
    epochs: options.Epochs = None,
    device: options.Device = None,
    classes: options.Classes = None,
    names: options.Names = None,
    format: options.Format = None,
) -> None:
    """Compare the papers' detector networks by size and speed, and on a set by accuracy."""
    from penwatch.networks.catalogue import NETWORKS, YOLOV4, Design
    from penwatch.report.staging import staged
    from penwatch.report.text import aligned
    from penwatch.training.costs import milliseconds_of, size_of
    from penwatch.training.fit_detector import choose_device
    from penwatch.training.own_detector import Job, train_own
    from penwatch.training.recipes import RECIPES

    if data and not out:
        raise PenwatchError("--data needs --out, a folder for the runs")
    designs = [Design(name, width if name == YOLOV4 else 1, size) for name in chosen or NETWORKS]
    rows = [["Network", "Input", "Parameters, M", "GFLOPs", "MB", "ms", "FPS"]]
    with progress("Timing", len(designs)) as advance:
        for done, design in enumerate(designs, 1):
            cost, ms = size_of(design), milliseconds_of(design)
            sizes = (f"{cost.parameters / 1e6:.2f}", f"{cost.gflops:.2f}", f"{cost.megabytes:.1f}")
            rows.append([design.name, str(design.side_px), *sizes, f"{ms:.1f}", f"{1000 / ms:.1f}"])
            advance(done)
    if data and out:
        recipe, reading = (
            RECIPES[recipe_name].lasting(minutes, epochs),
            options.reading(classes, names, format),
        )
        rows[0] += SCORES.values()
        for design, row in zip(designs, rows[1:], strict=True):
            say(f"Training {design.name}")
            items, _ = load(data, reading, recipe, design)
            job = Job(recipe, design, None, choose_device(device))
            mean = train_own(job, items, out / design.name, say)[1].mean()
            row += [f"{100 * mean[key]:.1f}" if mean else "" for key in SCORES]
    say(aligned(rows))
    if out:
        with staged(out) as folder, (folder / "networks.csv").open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
