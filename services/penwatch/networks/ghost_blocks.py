"""The modules of Ghost-YOLO (Animals 2023, 13(23), 3688)."""

import torch
from torch import Tensor, nn

from penwatch.networks.blocks import Conv, Residual, interleaved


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

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, *, linear: bool = False
    ) -> None:
        super().__init__(inputs, outputs, kernel, stride, linear=linear)
        self.pointwise = Conv(outputs, outputs, linear=linear)

    def forward(self, x: Tensor) -> Tensor:
        return self.pointwise(super().forward(x))


class CsGhostConv(GhostConv):
    """CS-GhostConv: a channel shuffle interleaves the two halves."""

    folded = False

    def forward(self, x: Tensor) -> Tensor:
        if self.folded:
            return super().forward(x)
        half = self.primary(x)
        return interleaved(half, self.cheap(half))

    def fold(self, order: Tensor) -> Tensor:
        self.folded = True
        return super().fold(order).view(-1, 2).T.flatten()


def ghost_bottleneck(channels: int, conv: type[GhostConv] = CsGhostConv) -> Residual:
    return Residual(conv(channels, channels // 2), conv(channels // 2, channels, linear=True))


def inverted_ghost_bottleneck(channels: int) -> Residual:
    """Inverted-GhostBottleneck: widen, filter each channel, then narrow again."""
    wide = 2 * channels
    return Residual(
        CsGhostConv(channels, wide),
        Conv(wide, wide, 3, depthwise=True, linear=True),
        CsGhostConv(wide, channels, linear=True),
    )
