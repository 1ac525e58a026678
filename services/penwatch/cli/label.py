"""`penwatch label`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from penwatch.cli import data_options as options
from penwatch.cli.shared import model_path, progress
from penwatch.errors import PenwatchError


def label(
    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO...", help="Files or folders, of any cameras.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the set.")],
    frames: Annotated[int, typer.Option(min=1, max=2000, help="How many frames to pick.")] = 100,
    model: options.ModelPath = None,
    hub_model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Draw the boxes with this Hugging Face detector, such as facebook/detr-resnet-50.",
        ),
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(min=0.01, max=1, help="The weakest box to keep.")
    ] = None,
    classes: options.Classes = None,
) -> None:
    """Pick frames worth labelling, and write them with first labels for CVAT or LabelImg."""
    import numpy as np

    from penwatch.report.staging import staged
    from penwatch.training.classes import parse_class_map
    from penwatch.training.datasets.voc import write_voc
    from penwatch.training.example import Example
    from penwatch.training.labelling.first_labels import first_labels
    from penwatch.training.labelling.frames import consider, find_videos, pick

    if out.is_dir() and any(out.iterdir()):
        raise PenwatchError(f"{out} is not empty, and corrected labels must not be overwritten")
    if classes and not hub_model:
        raise PenwatchError("--class names a class of the --hub-model, and none was given")
    lengths, detector, hub = find_videos(videos), options.open_detector(model_path(model)), None
    if hub_model:
        from penwatch.training.labelling.hub import HubDetector

        hub = HubDetector(hub_model, parse_class_map(classes or []))
    with staged(out) as folder:
        with progress("Reading", sum(lengths.values())) as advance:
            considered, notes = consider(lengths, frames, detector, advance)
        looks, doubts = (
            np.array([c.look for c in considered]),
            np.array([c.doubt for c in considered]),
        )
        picked = pick(looks, doubts, frames)

        def examples() -> Iterator[Example]:
            with progress("Labelling", len(picked)) as advance:
                for done, index in enumerate(picked, 1):
                    yield first_labels(considered[index], detector, hub, min_score)
                    advance(done)

        write_voc(examples(), folder)
    options.show_notes(
        notes
        + [f"Only {len(picked)} frames differ enough to be worth labelling."]
        * (len(picked) < frames)
    )
    print(
        f"Frames: {len(picked)}, model-labelled. Written to {out} as Pascal VOC.",
        f"Correct every box, and then: penwatch train detector {out} --out RUN",
        sep="\n",
    )
