"""Ghost-YOLO: one backbone and neck, an animal head and an aggression head."""

import math
from dataclasses import dataclass
from typing import Self, cast

import torch
from torch import Tensor, nn

from penwatch.activity import ACTIVITIES
from penwatch.networks.ghost_blocks import (
    C3,
    Chain,
    Conv,
    CsGhostConv,
    PwGhostConv,
    Sppf,
    side_by_side,
)

STRIDES = (8, 16, 32)
# A fight spans two animals, so the finest level has nothing to add.
FIGHT_STRIDES = STRIDES[1:]
PRIOR_LOGIT = -math.log(99)


@dataclass(frozen=True)
class Shape:
    """Channels of the stride-4 stem, and channels and bottlenecks at strides 8, 16 and 32."""

    stem: int = 32
    widths: tuple[int, int, int] = (64, 128, 256)
    depths: tuple[int, int, int] = (2, 2, 1)


class Head(nn.Module):
    """For each cell of one level: a box, a score, and any further logits. It has no anchors."""

    def __init__(self, inputs: int, width: int, stride: int, further: int) -> None:
        super().__init__()
        self.stride = stride
        self.tower = Chain(Conv(inputs, inputs, 3, depthwise=True), Conv(inputs, width))
        self.output = nn.Conv2d(width, 5 + further, 1)
        nn.init.normal_(self.output.weight, std=0.01)
        self.output.bias = nn.Parameter(torch.tensor([0.7] * 4 + [PRIOR_LOGIT] + [0.0] * further))

    def forward(self, x: Tensor) -> Tensor:
        raw = self.output(self.tower(x)).float()
        reach = raw[:, :4].clamp(max=4).exp()
        column = torch.arange(raw.shape[3], device=raw.device, dtype=torch.float32) + 0.5
        row = torch.arange(raw.shape[2], device=raw.device, dtype=torch.float32)[:, None] + 0.5
        left, top, right, bottom = reach.split(1, dim=1)
        corners = torch.cat([column - left, row - top, column + right, row + bottom], dim=1)
        return torch.cat([corners * self.stride, raw[:, 4:]], dim=1).flatten(2)


class GhostYolo(nn.Module):
    """Takes (batch, 3, height, width) RGB in 0..1, with sides that are multiples of 32."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        fine, middle, coarse = shape.widths
        self.stem = Conv(3, shape.stem, 6, 4)
        inputs = (shape.stem, fine, middle)
        self.stages = nn.ModuleList(
            Chain(PwGhostConv(before, width, 3, 2), C3(width, width, depth, inverted=True))
            for before, width, depth in zip(inputs, shape.widths, shape.depths, strict=True)
        )
        self.pool = Sppf(coarse)
        self.narrow_coarse = CsGhostConv(coarse, middle)
        self.down_to_middle = C3(2 * middle, middle, 1, inverted=False)
        self.narrow_middle = CsGhostConv(middle, fine)
        self.down_to_fine = C3(2 * fine, fine, 1, inverted=False)
        self.shrink_fine = CsGhostConv(fine, fine, 3, 2)
        self.up_to_middle = C3(2 * fine, middle, 1, inverted=False)
        self.shrink_middle = CsGhostConv(middle, middle, 3, 2)
        self.up_to_coarse = C3(2 * middle, coarse, 1, inverted=False)
        self.animal_heads = nn.ModuleList(
            Head(width, min(width, 128), stride, len(ACTIVITIES))
            for width, stride in zip(shape.widths, STRIDES, strict=True)
        )
        self.fight_heads = nn.ModuleList(
            Head(width, 64, stride, 0)
            for width, stride in zip(shape.widths[1:], FIGHT_STRIDES, strict=True)
        )

    def fold_shuffles(self) -> Self:
        """Move every channel shuffle into its neighbours' weights. Call it once."""
        backbone = []
        order = torch.arange(self.stem.conv.out_channels)
        for stage in self.stages:
            backbone.append(order := cast(Chain, stage).fold(order))
        coarse = self.narrow_coarse.fold(self.pool.fold(order))
        middle = self.narrow_middle.fold(
            self.down_to_middle.fold(side_by_side(coarse, backbone[1]))
        )
        order = self.down_to_fine.fold(side_by_side(middle, backbone[0]))
        order = self.up_to_middle.fold(side_by_side(self.shrink_fine.fold(order), middle))
        self.up_to_coarse.fold(side_by_side(self.shrink_middle.fold(order), coarse))
        return self

    def features(self, pictures: Tensor) -> list[Tensor]:
        backbone = []
        x = self.stem(pictures)
        for stage in self.stages:
            backbone.append(x := stage(x))
        coarse = self.narrow_coarse(self.pool(x))
        middle = self.narrow_middle(self.down_to_middle(_join_upsampled(coarse, backbone[1])))
        levels = [self.down_to_fine(_join_upsampled(middle, backbone[0]))]
        levels.append(self.up_to_middle(torch.cat([self.shrink_fine(levels[0]), middle], dim=1)))
        levels.append(self.up_to_coarse(torch.cat([self.shrink_middle(levels[1]), coarse], dim=1)))
        return levels

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Animals as (batch, 8, cells) and fights as (batch, 5, coarser cells).

        Rows 0 to 3 are a box's corners in input pixels, row 4 is its score's logit, and an
        animal's last three rows are the logits of its activities.
        """
        levels = self.features(pictures)
        animals = [head(level) for head, level in zip(self.animal_heads, levels, strict=True)]
        fights = [head(level) for head, level in zip(self.fight_heads, levels[1:], strict=True)]
        return torch.cat(animals, dim=2), torch.cat(fights, dim=2)


def _join_upsampled(coarse: Tensor, fine: Tensor) -> Tensor:
    return torch.cat([nn.functional.interpolate(coarse, scale_factor=2.0), fine], dim=1)
