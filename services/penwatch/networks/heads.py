"""Detection heads, and what every detector network is to training and export."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from penwatch.networks.blocks import Chain, Conv

STRIDES = (8, 16, 32)
# A fight spans two animals, so the finest level has nothing to add.
FIGHT_STRIDES = STRIDES[1:]
PRIOR_LOGIT = -math.log(99)
Anchors = Sequence[tuple[float, float]]


class Network(nn.Module):
    """Takes (batch, 3, height, width) RGB in 0..1, with sides that are multiples of 32.

    Gives animals as (batch, 5 + classes, cells) and, if it has heads for them, fights as
    (batch, 5, coarser cells). Rows 0 to 3 are a box's corners in input pixels, row 4 is its score's
    logit, and the rest are the logits of the classes.
    """

    animal_heads: nn.ModuleList
    fight_heads: nn.ModuleList

    def features(self, pictures: Tensor) -> list[Tensor]:
        """The neck's output at each of STRIDES."""
        raise NotImplementedError

    def answer(self, levels: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return tuple(
            torch.cat([head(x) for head, x in zip(heads, levels[-len(heads) :], strict=True)], 2)
            for heads in (self.animal_heads, self.fight_heads)
            if len(heads)
        )

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        return self.answer(self.features(pictures))


class FreeHead(nn.Module):
    """One box for each cell, as its reach to the four sides. It has no anchors."""

    def __init__(self, inputs: int, stride: int, classes: int) -> None:
        super().__init__()
        self.stride, width = stride, min(inputs, 128 if classes else 64)
        self.tower = Chain(Conv(inputs, inputs, 3, depthwise=True), Conv(inputs, width))
        self.output = nn.Conv2d(width, 5 + classes, 1)
        nn.init.normal_(self.output.weight, std=0.01)
        self.output.bias = nn.Parameter(torch.tensor([0.7] * 4 + [PRIOR_LOGIT] + [0.0] * classes))

    def forward(self, x: Tensor) -> Tensor:
        raw = self.output(self.tower(x)).float()
        left, top, right, bottom = raw[:, :4].clamp(max=4).exp().split(1, dim=1)
        column, row = _cell_centres(raw)
        corners = torch.cat([column - left, row - top, column + right, row + bottom], dim=1)
        return torch.cat([corners * self.stride, raw[:, 4:]], dim=1).flatten(2)


class AnchorHead(nn.Module):
    """YOLOv5's head: a box for each anchor of each cell, at most four times the anchor's size.

    The box's centre lies within `spread` cells, centred on its own.
    """

    def __init__(
        self, inputs: int, stride: int, classes: int, anchors: Anchors, spread: float = 2
    ) -> None:
        super().__init__()
        self.stride, self.anchors, self.spread = stride, anchors, spread
        self.output = nn.Conv2d(inputs, len(anchors) * (5 + classes), 1)
        nn.init.normal_(self.output.weight, std=0.01)
        bias = [0.0] * 4 + [PRIOR_LOGIT] + [0.0] * classes
        self.output.bias = nn.Parameter(torch.tensor(bias * len(anchors)))

    def growth(self, raw: Tensor) -> Tensor:
        return (2 * raw.sigmoid()) ** 2

    def forward(self, x: Tensor) -> Tensor:
        output = self.output(x).float()
        column, row = _cell_centres(output)
        each = output.split(self.output.out_channels // len(self.anchors), dim=1)
        boxes = []
        for raw, (width, height) in zip(each, self.anchors, strict=True):
            offset = (raw[:, :2].sigmoid() - 0.5) * self.spread
            centre = torch.cat([column + offset[:, :1], row + offset[:, 1:]], dim=1) * self.stride
            growth = self.growth(raw[:, 2:4]) / 2
            half = torch.cat([growth[:, :1] * width, growth[:, 1:] * height], dim=1)
            boxes.append(torch.cat([centre - half, centre + half, raw[:, 4:]], dim=1).flatten(2))
        return torch.cat(boxes, dim=2)


class DarknetHead(AnchorHead):
    """YOLOv4's head, whose boxes grow exponentially."""

    def growth(self, raw: Tensor) -> Tensor:
        return raw.clamp(max=8).exp()


def _cell_centres(level: Tensor) -> tuple[Tensor, Tensor]:
    column = torch.arange(level.shape[3], device=level.device, dtype=torch.float32) + 0.5
    row = torch.arange(level.shape[2], device=level.device, dtype=torch.float32)[:, None] + 0.5
    return column, row
