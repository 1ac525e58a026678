"""Darknet's YOLOv4 weights, and the .cfg file that gives their input size and anchors."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from penwatch.errors import PenwatchError
from penwatch.networks.blocks import Conv
from penwatch.networks.heads import Anchors, DarknetHead
from penwatch.networks.yolov4 import ANCHORS, SPREADS, YoloV4
from penwatch.training.export import to_onnx
from penwatch.training.importing.foreign import Foreign

ACTIVATIONS = {nn.Mish: "mish", nn.LeakyReLU: "leaky"}


@dataclass(frozen=True)
class Config:
    """The defaults are those of Darknet's yolov4.cfg, at the lamb paper's size.

    `layers` has the filters, size, stride and activation of each convolution, if they are known.
    """

    size: tuple[int, int] = (416, 416)
    width: float = 1
    anchors: tuple[Anchors, ...] = ANCHORS
    spreads: tuple[float, ...] = SPREADS
    letterbox: bool = False
    layers: list[tuple[int, int, int, str]] = field(default_factory=list)

    def build(self, classes: int) -> YoloV4:
        return YoloV4(self.width, classes, self.anchors, self.spreads).eval()


def read_config(path: Path) -> Config:
    sections: list[tuple[str, dict[str, str]]] = []
    for number, line in enumerate(
        path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1
    ):
        text = "".join(line.partition("#")[0].lower().split())
        key, equals, value = text.partition("=")
        if text.startswith("["):
            sections.append((text.strip("[]"), {}))
        elif equals and sections:
            sections[-1][1][key] = value
        elif text and not text.startswith(";"):
            raise PenwatchError(f"{path}, line {number}: expected [section] or key=value")
    heads = [values for name, values in sections if name == "yolo"]
    try:
        net = sections[0][1]
        layers = [
            (int(c["filters"]), int(c["size"]), int(c.get("stride", 1)), c["activation"])
            for name, c in sections
            if name == "convolutional"
        ]
        anchors = tuple(
            np.array(head["anchors"].split(","), float)
            .reshape(-1, 2)[np.array(head["mask"].split(","), int)]
            .tolist()
            for head in heads
        )
        spreads = tuple(float(head.get("scale_x_y", 1)) for head in heads)
        size, width = (
            (int(net["width"]), int(net["height"])),
            max(n for n, size, *_ in layers if size == 3) / 1024,
        )
    except (KeyError, IndexError, ValueError) as error:
        raise PenwatchError(f"{path} is not a Darknet detector's .cfg: {error!r}") from error
    if len(heads) != 3 or any(head.get("new_coords", "0") != "0" for head in heads):
        raise PenwatchError(
            f"{path} is not YOLOv4; its tiny and scaled kinds can be imported as ONNX"
        )
    return Config(size, width, anchors, spreads, net.get("letter_box", "0") != "0", layers)


def read_darknet(path: Path, config: Config, names: dict[int, str]) -> Foreign:
    """The number of classes follows from the file's length."""
    if any(side % 32 or side <= 0 for side in config.size):
        raise PenwatchError(f"YOLOv4's input must be a multiple of 32, not {config.size}")
    version = np.fromfile(path, "<i4", 2).tolist()
    # From version 0.2 on, the header counts the pictures seen in eight bytes.
    header = 20 if version >= [0, 2] else 16
    with torch.device("meta"):
        none, one = (sum(t.numel() for t in _stored(config.build(n))) for n in (0, 1))
    classes, spare = divmod(path.stat().st_size - header - 4 * none, 4 * (one - none))
    if spare or not 0 < classes <= 10_000:
        raise PenwatchError(
            f"{path} does not have the length of YOLOv4's weights; it may be cut off, or of a"
            " network with other layers or another width, whose .cfg --cfg takes"
        )
    network = config.build(classes)
    if config.layers and config.layers != _layers(network):
        raise PenwatchError(
            f"the .cfg of {path} does not have YOLOv4's layers for {classes} classes"
        )
    values, tensors = torch.from_numpy(np.fromfile(path, "<f4", offset=header)), _stored(network)
    if not values.isfinite().all():
        raise PenwatchError(
            f"{path} holds values that are not numbers; its training may have diverged"
        )
    for tensor, part in zip(tensors, values.split([t.numel() for t in tensors]), strict=True):
        tensor.data.copy_(part.view_as(tensor))

    width, height = config.size
    graph = to_onnx(
        _Rows(network).eval(),
        torch.zeros(1, 3, height, width),
        {"planes": [3, height, width], "rows": [-1, 5 + classes]},
    )
    return Foreign(graph, config.size, "yolov5", classes, names, config.letterbox)


class _Rows(nn.Module):
    """Darknet's own output, in which each class has a sigmoid of its own."""

    def __init__(self, network: YoloV4) -> None:
        super().__init__()
        self.network = network

    def forward(self, planes: Tensor) -> Tensor:
        cells = self.network(planes)[0]
        near, far = cells[:, :2], cells[:, 2:4]
        return torch.cat([(near + far) / 2, far - near, cells[:, 4:].sigmoid()], dim=1).transpose(
            1, 2
        )


def _stored(network: YoloV4) -> list[Tensor]:
    """Every tensor, in the order of the file."""
    tensors = []
    for layer in network.in_darknet_order():
        if isinstance(layer, Conv):
            norm = layer.norm
            tensors += [
                norm.bias,
                norm.weight,
                norm.running_mean,
                norm.running_var,
                layer.conv.weight,
            ]
        else:
            tensors += [layer.output.bias, layer.output.weight]
    return [tensor for tensor in tensors if tensor is not None]


def _layers(network: YoloV4) -> list[tuple[int, int, int, str]]:
    return [
        (layer.output.out_channels, 1, 1, "linear")
        if isinstance(layer, DarknetHead)
        else (
            layer.conv.out_channels,
            layer.conv.kernel_size[0],
            layer.conv.stride[0],
            ACTIVATIONS[type(layer.activation)],
        )
        for layer in network.in_darknet_order()
    ]
