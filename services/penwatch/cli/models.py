"""`penwatch export` and `penwatch import`: the ways into a model repository, and on to Triton."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from penwatch.cli import data_options as options
from penwatch.cli.shared import Repository, say
from penwatch.errors import PenwatchError


def export(
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR", help="The repository to add a version to; with --target, a new folder."
        ),
    ],
    source: Annotated[
        Path | None,
        typer.Argument(
            help="A run's folder, or its detector.safetensors."
            " With --target, a model repository; by default the shipped one."
        ),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(help="The model's name; by default ghost_yolo, or yolov4 for that network."),
    ] = None,
    allow_worse: Annotated[
        bool,
        typer.Option("--allow-worse", help="Do not compare it with the model that it replaces."),
    ] = False,
    target: Annotated[
        Literal["cpu", "cuda", "tensorrt"] | None,
        typer.Option(help="Write a whole repository for Triton on this hardware."),
    ] = None,
    instances: Annotated[
        int,
        typer.Option(
            min=1,
            max=64,
            metavar="N",
            help="With --target: copies of each version, on a core each or on every GPU.",
        ),
    ] = 1,
    engine_cache: Annotated[
        str,
        typer.Option(metavar="DIR", help="With --target tensorrt: where Triton keeps its engines."),
    ] = "/var/cache/tensorrt",
) -> None:
    """Add a trained detector to a repository, or write a repository for Triton.

    A detector is added only if it agrees with torch and has lost no skill.
    """
    if target:
        if name or allow_worse:
            raise PenwatchError("--name and --allow-worse are for adding a run, without --target")
        from penwatch.inference.repository import SHIPPED_MODELS
        from penwatch.inference.targets import write_for_target
        from penwatch.inference.triton_config import Target

        write_for_target(
            source or SHIPPED_MODELS, out, Target(target, instances, engine_cache), say
        )
        say(f"Serve it: tritonserver --model-repository={out}")
    elif source:
        from penwatch.training.release import release

        _show_use(release(source, out, name, allow_worse, say))
    else:
        raise PenwatchError(
            "give a run to add to the repository, or --target to write one for Triton"
        )


def import_model(
    file: Annotated[
        Path,
        typer.Argument(exists=True, dir_okay=False, help="An .onnx detector, or YOLOv4 .weights."),
    ],
    out: Repository,
    name: Annotated[
        str | None, typer.Option(help="The model's name; by default the file's.")
    ] = None,
    classes: options.Classes = None,
    names: options.Names = None,
    size: Annotated[
        int | None,
        typer.Option(
            metavar="PX", min=32, max=4096, help="The input's side, where the model leaves it open."
        ),
    ] = None,
    layout: Annotated[
        Literal["yolov5", "yolov8", "end-to-end"] | None,
        typer.Option(help="An ONNX model's output layout; by default found from its shape."),
    ] = None,
    cfg: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="Darknet's .cfg; by default the one named like the weights, if any.",
        ),
    ] = None,
) -> None:
    """Add a detector that was trained elsewhere to a repository."""
    import numpy as np

    from penwatch.training.classes import IGNORE, KINDS, parse_class_map, read_names
    from penwatch.training.importing.foreign import class_kinds, wrapped
    from penwatch.training.publish import add_shipped_models, check_detector_name
    from penwatch.video.plan import printable

    name = check_detector_name(
        name or re.sub(r"[^A-Za-z0-9_-]+", "_", file.stem).strip("_-")[:64] or "imported"
    )
    class_map, listed = parse_class_map(classes or []), read_names(names) if names else {}
    if file.suffix.lower() == ".onnx":
        from penwatch.training.importing.onnx_file import read_onnx

        foreign = read_onnx(file, listed, size, layout)
    elif file.suffix.lower() == ".weights":
        from penwatch.training.importing.darknet import Config, read_config, read_darknet

        cfg = cfg or next(filter(Path.is_file, [file.with_suffix(".cfg")]), None)
        config = read_config(cfg) if cfg else Config()
        foreign = read_darknet(file, replace(config, size=(size, size)) if size else config, listed)
        options.show_notes(
            ["With no --cfg, the anchors are those of Darknet's yolov4.cfg."] * (not cfg)
        )
    else:
        raise PenwatchError(
            f"{file} is neither .onnx nor .weights. A .pt file is a pickle, which can run code, so"
            " export it to ONNX with the program that made it"
        )
    kinds = class_kinds(foreign, class_map)
    candidate = wrapped(foreign, kinds, name, printable(file.name))
    try:
        candidate.open().infer(np.zeros((1, *candidate.manifest.input_shape), np.uint8))
    except RuntimeError as error:
        raise PenwatchError(
            f"{file} cannot be served: {str(error).strip().splitlines()[-1]}"
        ) from error
    used = [
        f"{foreign.names.get(n, n)} as {KINDS[kind]}"
        for n, kind in enumerate(kinds)
        if kind != IGNORE
    ]
    say(f"Input {foreign.size[0]}x{foreign.size[1]}, {foreign.layout} layout.")
    say(f"Classes: {', '.join(used)}. Any other is ignored.")
    add_shipped_models(out)
    _show_use(candidate.publish(out))


def _show_use(version: Path) -> None:
    from penwatch.inference.model import DETECTOR

    choice = f" --detector {version.parent.name}" * (version.parent.name != DETECTOR)
    say(f"Wrote {version}")
    say(f"Use it: penwatch analyze VIDEO --out DIR --models {version.parents[1]}{choice}")
