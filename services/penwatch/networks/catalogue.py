"""Every detector network, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from torch import nn

from penwatch.errors import PenwatchError
from penwatch.networks.backbones import (
    Backbone,
    csp_backbone,
    csp_stages,
    mobilenet_v3_large,
    shufflenet_v2,
)
from penwatch.networks.blocks import Chain, Conv, Residual, activated
from penwatch.networks.ghost_blocks import (
    CsGhostConv,
    GhostConv,
    PwGhostConv,
    ghost_bottleneck,
    inverted_ghost_bottleneck,
)
from penwatch.networks.heads import AnchorHead, FreeHead, Network
from penwatch.networks.yolo import Yolo
from penwatch.networks.yolov4 import YoloV4

SMALL_GHOST, YOLOV4 = "ghost-yolo-small", "yolov4"
YOLOV5_ANCHORS = {
    8: ((10, 13), (16, 30), (33, 23)),
    16: ((30, 61), (62, 45), (59, 119)),
    32: ((116, 90), (156, 198), (373, 326)),
}


def small_ghost() -> Yolo:
    """Built for speed: half the paper's width, a stride-4 stem, ReLU, and no anchors."""
    widths = (32, 64, 128, 256)
    stages = csp_stages(widths, (2, 2, 1), PwGhostConv, inverted_ghost_bottleneck)
    backbone = Backbone(Conv(3, widths[0], 6, 4), stages, widths[1:])
    return Yolo(backbone, widths[1], CsGhostConv, ghost_bottleneck, FreeHead)


def _anchor_head(inputs: int, stride: int, classes: int) -> AnchorHead:
    return AnchorHead(inputs, stride, classes, YOLOV5_ANCHORS[stride])


def _paper_ghost() -> Yolo:
    backbone = csp_backbone(PwGhostConv, inverted_ghost_bottleneck)
    return activated(Yolo(backbone, 128, CsGhostConv, ghost_bottleneck, _anchor_head), nn.SiLU)


def _ablation(single: type[GhostConv], in_bottleneck: type[GhostConv]) -> Yolo:
    bottleneck = partial(ghost_bottleneck, conv=in_bottleneck)
    network = Yolo(csp_backbone(single, bottleneck), 128, single, bottleneck, _anchor_head)
    return activated(network, nn.SiLU)


def _yolov5(backbone: Backbone) -> Yolo:
    """The plain neck, on a backbone that keeps its own activations."""
    network = Yolo(backbone, 128, Conv, lambda c: Chain(Conv(c, c), Conv(c, c, 3)), _anchor_head)
    for part in network.children():
        if part not in (network.stem, network.stages):
            activated(part, nn.SiLU)
    return network


def _yolov5s() -> Yolo:
    backbone = csp_backbone(Conv, lambda c: Residual(Conv(c, c), Conv(c, c, 3)))
    return activated(_yolov5(backbone), nn.SiLU)


_YOLOV5_FAMILY: dict[str, Callable[[], Network]] = {
    SMALL_GHOST: lambda: small_ghost().fold_shuffles(),
    "ghost-yolo": _paper_ghost,
    "ghost-plain": partial(_ablation, GhostConv, GhostConv),
    "ghost-pw-pw": partial(_ablation, PwGhostConv, PwGhostConv),
    "ghost-cs-cs": partial(_ablation, CsGhostConv, CsGhostConv),
    "ghost-cs-pw": partial(_ablation, CsGhostConv, PwGhostConv),
    "ghost-pw-cs": partial(_ablation, PwGhostConv, CsGhostConv),
    "cspdarknet53": _yolov5s,
    "shufflenetv2": lambda: _yolov5(shufflenet_v2()),
    "mobilenetv3-large": lambda: _yolov5(mobilenet_v3_large()),
}
NETWORKS = (*_YOLOV5_FAMILY, YOLOV4)


@dataclass(frozen=True)
class Design:
    """All that is needed to build a network again. `size_px` of 0 is its paper's input size."""

    name: str = SMALL_GHOST
    width: float = 1.0
    size_px: int = 0

    def __post_init__(self) -> None:
        if self.name not in NETWORKS:
            raise PenwatchError(f"there is no network {self.name!r}: use {', '.join(NETWORKS)}")
        if self.width != 1 and self.name != YOLOV4:
            raise PenwatchError(f"only {YOLOV4} has a width setting, and {self.name} has not")
        if not 0 < self.width <= 2:
            raise PenwatchError(f"a width must be above 0 and at most 2, not {self.width}")
        if self.side_px % 32 or not 64 <= self.side_px <= 1920:
            raise PenwatchError(
                f"a size must be a multiple of 32 from 64 to 1920, not {self.size_px}"
            )

    @property
    def side_px(self) -> int:
        """The longer side of the pictures that it is served."""
        return self.size_px or (416 if self.name == YOLOV4 else 640)

    @property
    def crop_px(self) -> int:
        """The side of the squares that it trains on. Convolutions need not see a whole picture."""
        return 32 * round(0.7 * self.side_px / 32)

    def build(self) -> Network:
        return YoloV4(self.width) if self.name == YOLOV4 else _YOLOV5_FAMILY[self.name]()
