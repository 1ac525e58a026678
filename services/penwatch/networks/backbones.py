"""The feature extractors that the aggression paper compares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

from penwatch.networks.blocks import C3, Chain, Conv, Residual, activated, interleaved
from penwatch.networks.ghost_blocks import GhostConv

# For strides 4 to 32, each block's kernel, expanded and output channels, and whether it has
# squeeze-and-excitation. The first block of each halves the picture.
MOBILENET_BLOCKS = (
    ((3, 64, 24, False), (3, 72, 24, False)),
    ((5, 72, 40, True), (5, 120, 40, True), (5, 120, 40, True)),
    (
        (3, 240, 80, False),
        (3, 200, 80, False),
        (3, 184, 80, False),
        (3, 184, 80, False),
        (3, 480, 112, True),
        (3, 672, 112, True),
    ),
    ((5, 672, 160, True), (5, 960, 160, True), (5, 960, 160, True)),
)


@dataclass(frozen=True)
class Backbone:
    """A stem down to stride 4, then stages to strides 8, 16 and 32 with `widths` channels."""

    stem: nn.Module
    stages: Sequence[nn.Module]
    widths: Sequence[int]


def csp_stages(
    widths: Sequence[int],
    depths: Sequence[int],
    conv: type[Conv | GhostConv],
    bottleneck: Callable[[int], nn.Module],
) -> list[nn.Module]:
    """From each width to the next, a halving convolution and a C3 block."""
    return [
        Chain(conv(before, width, 3, 2), C3(width, width, depth, bottleneck))
        for (before, width), depth in zip(pairwise(widths), depths, strict=True)
    ]


def csp_backbone(conv: type[Conv | GhostConv], bottleneck: Callable[[int], nn.Module]) -> Backbone:
    """The shape of YOLOv5s."""
    widths = (32, 64, 128, 256, 512)
    first, *stages = csp_stages(widths, (1, 2, 3, 1), conv, bottleneck)
    return Backbone(Chain(Conv(3, widths[0], 6, 2), first), stages, widths[2:])


class _ShuffleUnit(nn.Module):
    """A unit that changes the width also halves the picture, and filters both branches."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.halves, half = inputs != outputs, outputs // 2
        self.main = Chain(
            Conv(inputs if self.halves else half, half),
            Conv(half, half, 3, 1 + self.halves, depthwise=True, linear=True),
            Conv(half, half),
        )
        if self.halves:
            self.side = Chain(
                Conv(inputs, inputs, 3, 2, depthwise=True, linear=True), Conv(inputs, half)
            )

    def forward(self, x: Tensor) -> Tensor:
        side, main = (self.side(x), x) if self.halves else x.chunk(2, dim=1)
        return interleaved(side, self.main(main))


def shufflenet_v2() -> Backbone:
    """At width 1.0 (Ma et al., 2018)."""
    widths = (24, 116, 232, 464)
    stages = [
        Chain(_ShuffleUnit(before, width), *(_ShuffleUnit(width, width) for _ in range(more)))
        for (before, width), more in zip(pairwise(widths), (3, 7, 3), strict=True)
    ]
    return Backbone(Chain(Conv(3, widths[0], 3, 2), nn.MaxPool2d(3, 2, 1)), stages, widths[1:])


class _SqueezeExcite(nn.Sequential):
    def __init__(self, channels: int) -> None:
        narrow = -(-channels // 32) * 8
        super().__init__(
            nn.Conv2d(channels, narrow, 1),
            nn.ReLU(),
            nn.Conv2d(narrow, channels, 1),
            nn.Hardsigmoid(),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x * super().forward(torch.mean(x, (2, 3), keepdim=True))  # type: ignore[no-untyped-call]


def mobilenet_v3_large() -> Backbone:
    """Up to its last bottleneck (Howard et al., 2019)."""
    stages, widths, inputs = [], [], 16
    for level, blocks in enumerate(MOBILENET_BLOCKS):
        stage = Chain()
        for kernel, wide, outputs, excites in blocks:
            block = (Residual if len(stage) and inputs == outputs else Chain)(
                Conv(inputs, wide),
                Conv(wide, wide, kernel, 1 if len(stage) else 2, depthwise=True),
                _SqueezeExcite(wide) if excites else nn.Identity(),
                Conv(wide, outputs, linear=True),
            )
            stage.append(activated(block, nn.Hardswish) if level >= 2 else block)
            inputs = outputs
        stages.append(stage)
        widths.append(inputs)
    stem = Chain(
        activated(Conv(3, 16, 3, 2), nn.Hardswish),
        Residual(Conv(16, 16, 3, depthwise=True), Conv(16, 16, linear=True)),
        stages[0],
    )
    return Backbone(stem, stages[1:], widths[1:])
