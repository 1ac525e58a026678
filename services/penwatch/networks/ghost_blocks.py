"""The building blocks of Ghost-YOLO (Animals 2023, 13(23), 3688).

Every block has `fold(order)`, which removes its channel shuffles without changing the network's
result. `order[i]` names the channel of the unfolded input that now arrives in position i, and the
return value says the same of the block's output. A dense convolution absorbs any order into its
weights, so no shuffle is left to run.
"""

from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor, nn


class Conv(nn.Module):
    """Convolution, batch normalisation and ReLU."""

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
        self.activation = nn.Identity() if linear else nn.ReLU(inplace=True)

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


class GhostConv(nn.Module):
    """Half of the outputs by convolution, and the other half from those by a depthwise one."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, *, linear: bool = False
    ) -> None:
        super().__init__()
        self.primary = Conv(inputs, outputs // 2, kernel, stride, linear=linear)
        self.cheap = Conv(outputs // 2, outputs // 2, 5, depthwise=True, linear=linear)

    def forward(self, x: Tensor) -> Tensor:
        half = self.primary(x)
        return torch.cat([half, self.cheap(half)], dim=1)

    def fold(self, order: Tensor) -> Tensor:
        return torch.arange(2 * len(self.primary.fold(order)))


class PwGhostConv(GhostConv):
    """PW-GhostConv: a pointwise convolution mixes the two halves."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> None:
        super().__init__(inputs, outputs, kernel, stride)
        self.pointwise = Conv(outputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.pointwise(super().forward(x))


class CsGhostConv(GhostConv):
    """CS-GhostConv: a channel shuffle interleaves the two halves."""

    folded = False

    def forward(self, x: Tensor) -> Tensor:
        halves = super().forward(x)
        return halves if self.folded else nn.functional.channel_shuffle(halves, 2)

    def fold(self, order: Tensor) -> Tensor:
        self.folded = True
        return super().fold(order).view(-1, 2).T.flatten()


class Chain(nn.Sequential):
    def fold(self, order: Tensor) -> Tensor:
        for block in cast(Iterable[Chain], self):
            order = block.fold(order)
        return order


def ghost_bottleneck(channels: int) -> Chain:
    return Chain(
        CsGhostConv(channels, channels // 2), CsGhostConv(channels // 2, channels, linear=True)
    )


def inverted_ghost_bottleneck(channels: int) -> Chain:
    """Inverted-GhostBottleneck: widen, filter each channel, then narrow again."""
    wide = 2 * channels
    return Chain(
        CsGhostConv(channels, wide),
        Conv(wide, wide, 3, depthwise=True, linear=True),
        CsGhostConv(wide, channels, linear=True),
    )


class C3(nn.Module):
    """Residual bottlenecks on one half of the channels, joined again with the other half."""

    def __init__(self, inputs: int, outputs: int, depth: int, *, inverted: bool) -> None:
        super().__init__()
        half_width = outputs // 2
        bottleneck = inverted_ghost_bottleneck if inverted else ghost_bottleneck
        self.main, self.bypass = Conv(inputs, half_width), Conv(inputs, half_width)
        self.bottlenecks = Chain(*(bottleneck(half_width) for _ in range(depth)))
        self.join = Conv(outputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        stream = self.main(x)
        for bottleneck in self.bottlenecks:
            stream = stream + bottleneck(stream)
        return self.join(torch.cat([stream, self.bypass(x)], dim=1))

    def fold(self, order: Tensor) -> Tensor:
        # Each bottleneck ends in the same shuffle, so the whole residual stream takes its order.
        stream = self.main.fold(order).view(-1, 2).T.flatten()
        self.main.reorder_outputs(stream)
        self.bottlenecks.fold(stream)
        return self.join.fold(side_by_side(stream, self.bypass.fold(order)))


class Sppf(nn.Module):
    """Spatial pyramid pooling by three max-pools in a row."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow, self.join = Conv(channels, channels // 2), Conv(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        levels = [self.narrow(x)]
        for _ in range(3):
            levels.append(nn.functional.max_pool2d(levels[-1], 5, 1, 2))
        return self.join(torch.cat(levels, dim=1))

    def fold(self, order: Tensor) -> Tensor:
        return self.join.fold(torch.arange(4 * len(self.narrow.fold(order))))


def side_by_side(first: Tensor, second: Tensor) -> Tensor:
    """The channel order of two tensors after they are concatenated."""
    return torch.cat([first, second + len(first)])
