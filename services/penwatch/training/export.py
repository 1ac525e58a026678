"""Trained networks to ONNX, checked against torch."""

import copy
import tempfile
import warnings
from dataclasses import replace

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from penwatch.activity import ACTIVITIES
from penwatch.errors import PenwatchError
from penwatch.inference.model import DETECTOR, PAPER_DETECTOR, Manifest, detector_manifest
from penwatch.networks.catalogue import YOLOV4
from penwatch.training.checkpoint import Checkpoint
from penwatch.training.publish import Candidate

# Chosen together, on the starter corpus's held-out flocks and sheep-free pictures.
SETTINGS: dict[str, float] = {"min_score": 0.5, "crowd_gain": 10}


class _ServedDetector(nn.Module):
    """uint8 pictures in; boxes, scores and probabilities out. It gives only what was taught."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.network, self.card = copy.deepcopy(checkpoint.network), checkpoint.card
        first = next(layer for layer in self.network.modules() if isinstance(layer, nn.Conv2d))
        first.weight.data /= 255

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        # The ReLU changes no value. It stops OpenVINO from transposing the bytes and then
        # transposing them back, which is a tenth of the whole cost.
        animals, *fights = self.network(pictures.float().relu().permute(0, 3, 1, 2))
        activities = animals[:, 5:].softmax(1) if self.card.knows_activity else 0 * animals[:, 5:]
        return (
            torch.cat([animals[:, :4], animals[:, 4:5].sigmoid(), activities], dim=1),
            *(
                torch.cat([f[:, :4], f[:, 4:].sigmoid()], dim=1)
                for f in fights
                if self.card.knows_fights
            ),
        )


def detector_candidate(checkpoint: Checkpoint) -> Candidate:
    """YOLOv4 takes a square, as in its paper. The others take a picture in its own shape."""
    design, card = checkpoint.design, checkpoint.card
    size = (design.side_px, design.side_px) if design.name == YOLOV4 else None
    manifest = detector_manifest(
        PAPER_DETECTOR if size else DETECTOR,
        size,
        SETTINGS | ({"letterbox": 1} if size else {"long_side_px": design.side_px}),
        has_fights=card.knows_fights and bool(checkpoint.network.fight_heads),
        classes=ACTIVITIES if card.knows_activity else (),
        trained_on=card.trained_on,
        standing=card.standing,
    )
    pictures = torch.randint(256, (1, *size, 3) if size else (2, 96, 160, 3), dtype=torch.uint8)
    return checked_candidate(_ServedDetector(checkpoint), pictures, manifest)


def checked_candidate(network: nn.Module, example: Tensor, manifest: Manifest) -> Candidate:
    shapes = {manifest.input_name: manifest.input_shape, **manifest.outputs}
    graph = to_onnx(network.eval(), example, shapes)
    served = (
        Candidate(graph, replace(manifest, reduced_precision=False)).open().infer(example.numpy())
    )
    with torch.inference_mode():
        expected = network(example)
    for name, values in zip(manifest.outputs, expected, strict=True):
        if not np.allclose(served[name], values, rtol=1e-3, atol=1e-2):
            raise PenwatchError(f"the exported {manifest.name} disagrees with torch on {name}")
    return Candidate(graph, manifest)


def to_onnx(network: nn.Module, example: Tensor, shapes: dict[str, list[int]]) -> onnx.ModelProto:
    """`shapes` has the input and then the outputs, as a manifest gives them.

    The tracing exporter folds batch normalisation, and writes no file paths into the graph.
    """
    input_name, *output_names = shapes
    free_axes = {
        name: {0: "batch"} | {i: f"{name}_{i}" for i, size in enumerate(shape, 1) if size < 0}
        for name, shape in shapes.items()
    }
    with tempfile.NamedTemporaryFile() as file, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (example,),
            file.name,
            input_names=[input_name],
            output_names=output_names,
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
