"""The building blocks that the detectors share.

`fold(order)` removes a block's channel shuffles without changing the network's result. `order[i]`
names the channel of the unfolded input that now arrives in position i, and the return value says
the same of the block's output. A dense convolution absorbs any order into its weights, so no
shuffle is left to run.
"""

from collections.abc import Callable, Iterable
from typing import cast

import torch
from torch import Tensor, nn


class Conv(nn.Module):
    """Convolution, batch normalisation and ReLU, for which `activated` can put another."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        stride: int = 1,
        *,
        depthwise: bool = False,
        linear: bool = False,
    ) -> None:
        super().__init__()
        padding, groups = (kernel - stride + 1) // 2, inputs if depthwise else 1
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)
        self.activation: nn.Module = nn.Identity() if linear else nn.ReLU(inplace=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.norm(self.conv(x)))

    def fold(self, order: Tensor) -> Tensor:
        if self.conv.groups > 1:
            self.reorder_outputs(order)
            return order
        self.conv.weight.data = self.conv.weight.data[:, order]
        return torch.arange(self.conv.out_channels)

    def reorder_outputs(self, order: Tensor) -> None:
        for tensor in (self.conv.weight, *self.norm.parameters(), *self.norm.buffers()):
            if tensor.ndim:
                tensor.data = tensor.data[order]


def activated[Block: nn.Module](block: Block, activation: Callable[[], nn.Module]) -> Block:
    """The block, with `activation` in place of the ReLU of each Conv."""
    for layer in list(block.modules()):
        if isinstance(layer, Conv) and isinstance(layer.activation, nn.ReLU):
            layer.activation = activation()
    return block


class Chain(nn.Sequential):
    def fold(self, order: Tensor) -> Tensor:
        for block in cast(Iterable[Chain], self):
            order = block.fold(order)
        return order


class Residual(Chain):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)  # type: ignore[no-untyped-call]


class C3(nn.Module):
    """Bottlenecks on one half of the channels, joined again with the other half."""

    def __init__(
        self, inputs: int, outputs: int, depth: int, bottleneck: Callable[[int], nn.Module]
    ) -> None:
        super().__init__()
        half_width = outputs // 2
        self.main, self.bypass = Conv(inputs, half_width), Conv(inputs, half_width)
        self.bottlenecks = Chain(*(bottleneck(half_width) for _ in range(depth)))
        self.join = Conv(outputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.join(torch.cat([self.bottlenecks(self.main(x)), self.bypass(x)], dim=1))

    def fold(self, order: Tensor) -> Tensor:
        """For bottlenecks that end in a shuffle: the whole residual stream takes its order."""
        stream = self.main.fold(order).view(-1, 2).T.flatten()
        self.main.reorder_outputs(stream)
        self.bottlenecks.fold(stream)
        return self.join.fold(side_by_side(stream, self.bypass.fold(order)))


class Sppf(nn.Module):
    """Spatial pyramid pooling, as YOLOv5 has it."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow, self.join = Conv(channels, channels // 2), Conv(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return self.join(torch.cat(pooled_pyramid(self.narrow(x)), dim=1))

    def fold(self, order: Tensor) -> Tensor:
        return self.join.fold(torch.arange(4 * len(self.narrow.fold(order))))


def pooled_pyramid(x: Tensor) -> list[Tensor]:
    """`x`, then its maxima over 5, 9 and 13 cells."""
    levels = [x]
    for _ in range(3):
        levels.append(nn.functional.max_pool2d(levels[-1], 5, 1, 2))
    return levels


def upsampled(x: Tensor) -> Tensor:
    return nn.functional.interpolate(x, scale_factor=2.0)


def interleaved(first: Tensor, second: Tensor) -> Tensor:
    """The channel shuffle of two groups."""
    return torch.stack([first, second], dim=2).flatten(1, 2)


def side_by_side(first: Tensor, second: Tensor) -> Tensor:
    """The channel order of two tensors after they are concatenated."""
    return torch.cat([first, second + len(first)])
