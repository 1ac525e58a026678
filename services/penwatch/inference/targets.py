"""Writing a repository as Triton needs it on one kind of hardware."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from penwatch.errors import PenwatchError
from penwatch.inference.half import halve
from penwatch.inference.model import Manifest
from penwatch.inference.repository import versions
from penwatch.inference.triton_config import Target, servable, triton_config


def write_for_target(
    source: Path, out: Path, target: Target, report: Callable[[str], None]
) -> None:
    """Nothing is left in `out` unless every model could be written."""
    if not (models := sorted(filter(versions, source.glob("*")))):
        raise PenwatchError(
            f"{source} is no model repository: expected MODEL/VERSION/manifest.json in it."
            " To add a run to a repository, leave out --target"
        )
    out.mkdir(parents=True, exist_ok=True)
    if any(out.iterdir()):
        raise PenwatchError(
            f"{out} is not empty; --target writes a whole repository, so give a new folder"
        )
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        lines = [line for model in models for line in _write(model, Path(scratch), target)]
        for model in models:
            Path(scratch, model.name).rename(out / model.name)
    report("\n".join(lines))


def _write(model: Path, repository: Path, target: Target) -> list[str]:
    manifests, folder = servable(model), repository / model.name
    told = dict.fromkeys(
        versions(model),
        f"left out, as its tensors are not those of version {manifests[-1].version}",
    )
    for manifest in manifests:
        version = folder / str(manifest.version)
        version.mkdir(parents=True)
        graph, told[manifest.version] = _read(model / version.name / "model.onnx"), "FP32"
        if target.builds_engine(manifest):
            told[manifest.version] = _prepare_for_engine(graph, manifest)
        onnx.save(graph, version / "model.onnx")
        (version / "manifest.json").write_text(manifest.to_json(indent=2) + "\n")
    (folder / "config.pbtxt").write_text(triton_config(manifests, target))
    return [f"{model.name} {number}: {text}" for number, text in told.items()]


def _read(path: Path) -> onnx.ModelProto:
    try:
        onnx.checker.check_model(graph := onnx.load(path))
    except (DecodeError, onnx.checker.ValidationError) as error:
        raise PenwatchError(f"{path} is not a readable ONNX model") from error
    return graph


def _prepare_for_engine(graph: onnx.ModelProto, manifest: Manifest) -> str:
    if manifest.reduced_precision:
        halve(graph)
    # A cached engine is found by the names in its graph, never by its weights. Without this, a
    # retrained model would be given the engine, and so the answers, of the one before it.
    digest = hashlib.sha256(graph.SerializeToString()).hexdigest()[:16]
    graph.graph.name = f"{manifest.name}_{manifest.version}_{digest}"
    return f"{'FP16' if manifest.reduced_precision else 'FP32'} on TensorRT"
