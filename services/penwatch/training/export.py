"""Trained networks to ONNX, checked against torch and written as a new version of a model."""

import shutil
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from penwatch.activity import ACTIVITIES
from penwatch.errors import PenwatchError
from penwatch.inference.engine import Engine
from penwatch.inference.model import DETECTOR, Manifest
from penwatch.inference.repository import versions
from penwatch.inference.triton import triton_config
from penwatch.networks.ghost_yolo import GhostYolo
from penwatch.training.fit_detector import load_detector

DETECTOR_MANIFEST = Manifest(
    name=DETECTOR,
    version=0,
    input_name="pictures",
    input_type="uint8",
    input_shape=[-1, -1, 3],
    outputs={"animals": [5 + len(ACTIVITIES), -1], "fights": [5, -1]},
    max_batch=16,
    reduced_precision=True,
    classes=list(ACTIVITIES),
    settings={"long_side_px": 640, "min_score": 0.4, "min_fight_score": 0.4, "merge_iou": 0.6},
    trained_on="Real photographs of sheep and goats, mostly model-labelled, and simulated pens.",
    standing="Checked on real photographs and on simulated pens, never on a real pen camera.",
)


class _ServedDetector(nn.Module):
    """uint8 pictures in; boxes, scores and probabilities out."""

    def __init__(self, network: GhostYolo) -> None:
        super().__init__()
        self.network = network
        self.network.stem.conv.weight.data /= 255

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        # The ReLU changes no value. It stops OpenVINO from transposing the bytes and then
        # transposing them back, which is a tenth of the whole cost.
        animals, fights = self.network(pictures.float().relu().permute(0, 3, 1, 2))
        return (
            torch.cat(
                [animals[:, :4], animals[:, 4:5].sigmoid(), animals[:, 5:].softmax(1)], dim=1
            ),
            torch.cat([fights[:, :4], fights[:, 4:].sigmoid()], dim=1),
        )


def export_detector(checkpoint: Path, repository: Path) -> Path:
    """The checkpoint is kept beside the graph, so that training can go on from it."""
    pictures = torch.randint(256, (2, 96, 160, 3), dtype=torch.uint8)
    network = _ServedDetector(load_detector(checkpoint))
    version = export(network, pictures, DETECTOR_MANIFEST, repository)
    shutil.copyfile(checkpoint, version / "detector.safetensors")
    return version


def export(network: nn.Module, example: Tensor, manifest: Manifest, repository: Path) -> Path:
    """Write the next version of the model, and point its config.pbtxt at that."""
    folder = repository / manifest.name
    folder.mkdir(parents=True, exist_ok=True)
    manifest = replace(manifest, version=max(versions(folder), default=0) + 1)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        staged = Path(scratch) / "version"
        staged.mkdir()
        onnx.save(_to_onnx(network.eval(), example, manifest), staged / "model.onnx")
        engine = Engine(staged / "model.onnx", reduced_precision=False, steady_shape=False)
        served = engine.infer(example.numpy())
        with torch.inference_mode():
            expected = network(example)
        for name, values in zip(manifest.outputs, expected, strict=True):
            if not np.allclose(served[name], values, rtol=1e-3, atol=1e-2):
                raise PenwatchError(f"the exported {manifest.name} disagrees with torch on {name}")
        (staged / "manifest.json").write_text(manifest.to_json(indent=2) + "\n")
        version = staged.rename(folder / str(manifest.version))
    (folder / "config.pbtxt").write_text(triton_config(manifest))
    return version


def _to_onnx(network: nn.Module, example: Tensor, manifest: Manifest) -> onnx.ModelProto:
    """The tracing exporter folds batch normalisation, and writes no file paths into the graph."""
    shapes = {manifest.input_name: manifest.input_shape, **manifest.outputs}
    free_axes = {
        name: {0: "batch"} | {i: f"{name}_{i}" for i, size in enumerate(shape, 1) if size < 0}
        for name, shape in shapes.items()
    }
    with tempfile.NamedTemporaryFile() as file, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (example,),
            file.name,
            input_names=[manifest.input_name],
            output_names=list(manifest.outputs),
            dynamic_axes=free_axes,
            opset_version=18,
            dynamo=False,
        )
        graph = onnx.load(file.name, format="protobuf")
    # Triton compares declared shapes with config.pbtxt, and tracing leaves fixed sizes unnamed.
    for output in graph.graph.output:
        for axis, size in zip(
            output.type.tensor_type.shape.dim[1:], shapes[output.name], strict=True
        ):
            if size > 0:
                axis.dim_value = size
    return graph
