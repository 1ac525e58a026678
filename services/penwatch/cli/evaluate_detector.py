"""`penwatch evaluate detector` and `penwatch explain`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from penwatch.cli import data_options as options
from penwatch.cli.shared import model_path, progress
from penwatch.errors import PenwatchError


def detector(
    data: options.Data,
    model: options.ModelPath = None,
    split: Annotated[
        Literal["val", "test", "train", "all"] | None,
        typer.Option(help="By default the set's val pictures, else its test ones, else all."),
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="For P, R and F1; by default the model's own."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For evaluation.json and evaluation.html.")
    ] = None,
    classes: options.Classes = None,
    names: options.Names = None,
    format: options.Format = None,
) -> None:
    """Score a detector on labelled pictures."""
    from penwatch.inference.repository import trained_pictures
    from penwatch.report.text import aligned
    from penwatch.training.datasets.reading import Picture, open_sets
    from penwatch.training.evaluation import output, scores

    path = model_path(model)
    detector, known = options.open_detector(path), trained_pictures(path)
    with open_sets(data, options.reading(classes, names, format)) as (pictures, notes):
        declared = {picture.sheet.split for picture in pictures}
        split = split or ("val" if "val" in declared else "test" if "test" in declared else "all")
        pictures = [picture for picture in pictures if split in ("all", picture.sheet.split)]
        if not pictures:
            raise PenwatchError(f"no picture of the set is marked {split}")
        if known and split != "train":
            count, pictures = len(pictures), [p for p in pictures if p.digest() not in known]
            if not pictures:
                raise PenwatchError("the model was trained on every one of these pictures")
            if count > len(pictures):
                notes.append(
                    f"Left out, as the model was trained on them: {count - len(pictures)}."
                )
        evaluation = scores.evaluate(detector, pictures, Picture.load, min_score)
    manifest = detector.manifest
    name = f"{manifest.name} {manifest.version}" if manifest.version else path.resolve().name
    options.show_notes(notes)
    print(f"{name} on {evaluation.pictures} pictures ({split})")
    print(aligned(output.table(evaluation)))
    if set(evaluation.curves) & {*scores.CONFUSED[:3]}:
        rows = zip(scores.CONFUSED, evaluation.confusion.astype(str).tolist(), strict=True)
        print(
            "\n" + aligned([["Labelled, answered", *scores.CONFUSED], *([n, *r] for n, r in rows)])
        )
    if out:
        output.write_evaluation(evaluation, name, notes, out)
        print(f"Curves: {out / 'evaluation.html'}")


def explain(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Pictures, or folders of them.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the heat maps.")],
    model: options.ModelPath = None,
    kind: Annotated[
        Literal["sheep", "standing", "lying", "eating", "aggression"],
        typer.Option("--class", help="The class whose evidence to show."),
    ] = "sheep",
) -> None:
    """Draw Grad-CAM heat maps of what a detector goes by."""
    from penwatch.report.staging import staged
    from penwatch.training.checkpoint import Checkpoint
    from penwatch.training.classes import KINDS
    from penwatch.training.grad_cam import explained
    from penwatch.video.pictures import encode_jpeg, find_pictures, read_picture

    pictures, checkpoint = find_pictures(paths), Checkpoint.load(model_path(model))
    with staged(out) as folder, progress("Explaining", len(pictures)) as advance:
        for done, (path, name) in enumerate(pictures.items(), 1):
            target = folder / f"{name}.{kind}.jpg"
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(
                encode_jpeg(explained(checkpoint, read_picture(path), KINDS.index(kind)))
            )
            advance(done)
    print(f"Heat maps: {len(pictures)}. Written to {out}.")
