"""The YOLOv5 frame that Ghost-YOLO and its rivals share: any backbone, SPPF, FPN and PAN."""

from collections.abc import Callable
from typing import Self, cast

import torch
from torch import Tensor, nn

from penwatch.activity import ACTIVITIES
from penwatch.networks.backbones import Backbone
from penwatch.networks.blocks import C3, Chain, Conv, Sppf, side_by_side, upsampled
from penwatch.networks.ghost_blocks import GhostConv
from penwatch.networks.heads import FIGHT_STRIDES, STRIDES, Network


class Yolo(Network):
    """`fine` is the neck's width at stride 8. `head` takes channels, stride and classes."""

    def __init__(
        self,
        backbone: Backbone,
        fine: int,
        conv: type[Conv | GhostConv],
        bottleneck: Callable[[int], nn.Module],
        head: Callable[[int, int, int], nn.Module],
    ) -> None:
        super().__init__()
        widths = _, middle, coarse = fine, 2 * fine, 4 * fine
        self.stem, self.stages = backbone.stem, nn.ModuleList(backbone.stages)
        self.pool = Sppf(backbone.widths[2])
        self.narrow_coarse = conv(backbone.widths[2], middle)
        self.down_to_middle = C3(middle + backbone.widths[1], middle, 1, bottleneck)
        self.narrow_middle = conv(middle, fine)
        self.down_to_fine = C3(fine + backbone.widths[0], fine, 1, bottleneck)
        self.shrink_fine = conv(fine, fine, 3, 2)
        self.up_to_middle = C3(2 * fine, middle, 1, bottleneck)
        self.shrink_middle = conv(middle, middle, 3, 2)
        self.up_to_coarse = C3(2 * middle, coarse, 1, bottleneck)
        self.animal_heads = nn.ModuleList(
            head(*level, len(ACTIVITIES)) for level in zip(widths, STRIDES, strict=True)
        )
        self.fight_heads = nn.ModuleList(
            head(*level, 0) for level in zip(widths[1:], FIGHT_STRIDES, strict=True)
        )

    def features(self, pictures: Tensor) -> list[Tensor]:
        backbone = []
        x = self.stem(pictures)
        for stage in self.stages:
            backbone.append(x := stage(x))
        coarse = self.narrow_coarse(self.pool(x))
        middle = self.down_to_middle(torch.cat([upsampled(coarse), backbone[1]], dim=1))
        middle = self.narrow_middle(middle)
        levels = [self.down_to_fine(torch.cat([upsampled(middle), backbone[0]], dim=1))]
        levels.append(self.up_to_middle(torch.cat([self.shrink_fine(levels[0]), middle], dim=1)))
        levels.append(self.up_to_coarse(torch.cat([self.shrink_middle(levels[1]), coarse], dim=1)))
        return levels

    def fold_shuffles(self) -> Self:
        """Move every shuffle of the small Ghost-YOLO into its neighbours' weights. Call it once."""

        def fold(block: nn.Module, order: Tensor) -> Tensor:
            return cast(Chain, block).fold(order)

        backbone = []
        order = fold(self.stem, torch.arange(3))
        for stage in self.stages:
            backbone.append(order := fold(stage, order))
        coarse = fold(self.narrow_coarse, self.pool.fold(order))
        middle = self.down_to_middle.fold(side_by_side(coarse, backbone[1]))
        middle = fold(self.narrow_middle, middle)
        order = self.down_to_fine.fold(side_by_side(middle, backbone[0]))
        order = self.up_to_middle.fold(side_by_side(fold(self.shrink_fine, order), middle))
        self.up_to_coarse.fold(side_by_side(fold(self.shrink_middle, order), coarse))
        return self
