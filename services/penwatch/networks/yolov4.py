"""YOLOv4 (Bochkovskiy et al., 2020): CSPDarknet53 with Mish, SPP, and PANet."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from penwatch.activity import ACTIVITIES
from penwatch.networks.blocks import Chain, Conv, Residual, activated, pooled_pyramid, upsampled
from penwatch.networks.heads import STRIDES, Anchors, DarknetHead, Network

ANCHORS = (
    ((12, 16), (19, 36), (40, 28)),
    ((36, 75), (76, 55), (72, 146)),
    ((142, 110), (192, 243), (459, 401)),
)
SPREADS = (1.2, 1.1, 1.05)


class _Stage(nn.Module):
    """Halves the picture. The first stage does not halve its channels for the two paths."""

    def __init__(self, inputs: int, outputs: int, path: int, inner: int, depth: int) -> None:
        super().__init__()
        self.down = Conv(inputs, outputs, 3, 2)
        self.bypass = Conv(outputs, path)
        blocks = (Residual(Conv(path, inner), Conv(inner, path, 3)) for _ in range(depth))
        self.main = Chain(Conv(outputs, path), *blocks, Conv(path, path))
        self.join = Conv(2 * path, outputs)

    def forward(self, x: Tensor) -> Tensor:
        x = self.down(x)
        return self.join(torch.cat([self.main(x), self.bypass(x)], dim=1))


def _alternating(inputs: int, narrow: int, wide: int, count: int) -> Chain:
    """An odd number of convolutions: 1x1 to `narrow`, 3x3 to `wide`, and so on."""
    chain = Chain(Conv(inputs, narrow))
    for _ in range(count // 2):
        chain.extend(Chain(Conv(narrow, wide, 3), Conv(wide, narrow)))
    return chain


class YoloV4(Network):
    """`width` scales every layer's channels, to a multiple of eight. It has no aggression head."""

    def __init__(
        self,
        width: float = 1,
        classes: int = len(ACTIVITIES),
        anchors: Sequence[Anchors] = ANCHORS,
        spreads: Sequence[float] = SPREADS,
    ) -> None:
        super().__init__()
        c32, c64, c128, c256, c512, c1024 = (8 * max(1, round(width * 4 * 2**n)) for n in range(6))
        self.stem = Chain(Conv(3, c32, 3), _Stage(c32, c64, c64, c32, 1))
        self.stem.append(_Stage(c64, c128, c64, c64, 2))
        self.stages = nn.ModuleList(
            _Stage(inputs, outputs, inputs, inputs, depth)
            for inputs, outputs, depth in ((c128, c256, 8), (c256, c512, 8), (c512, c1024, 4))
        )
        activated(self, nn.Mish)
        self.before_pool = _alternating(c1024, c512, c1024, 3)
        self.after_pool = _alternating(4 * c512, c512, c1024, 3)
        self.narrow_coarse, self.beside_middle = Conv(c512, c256), Conv(c512, c256)
        self.down_to_middle = _alternating(2 * c256, c256, c512, 5)
        self.narrow_middle, self.beside_fine = Conv(c256, c128), Conv(c256, c128)
        self.down_to_fine = _alternating(2 * c128, c128, c256, 5)
        self.shrink_fine = Conv(c128, c256, 3, 2)
        self.up_to_middle = _alternating(2 * c256, c256, c512, 5)
        self.shrink_middle = Conv(c256, c512, 3, 2)
        self.up_to_coarse = _alternating(2 * c512, c512, c1024, 5)
        levels = zip(
            (c128, c256, c512), (c256, c512, c1024), STRIDES, anchors, spreads, strict=True
        )
        self.animal_heads = nn.ModuleList(
            Chain(Conv(narrow, wide, 3), DarknetHead(wide, stride, classes, sizes, spread))
            for narrow, wide, stride, sizes, spread in levels
        )
        self.fight_heads = nn.ModuleList()
        activated(self, partial(nn.LeakyReLU, 0.1))

    def features(self, pictures: Tensor) -> list[Tensor]:
        backbone = []
        x = self.stem(pictures)
        for stage in self.stages:
            backbone.append(x := stage(x))
        coarse = self.after_pool(torch.cat(pooled_pyramid(self.before_pool(x))[::-1], dim=1))
        joined = [self.beside_middle(backbone[1]), upsampled(self.narrow_coarse(coarse))]
        middle = self.down_to_middle(torch.cat(joined, dim=1))
        joined = [self.beside_fine(backbone[0]), upsampled(self.narrow_middle(middle))]
        levels = [self.down_to_fine(torch.cat(joined, dim=1))]
        levels.append(self.up_to_middle(torch.cat([self.shrink_fine(levels[0]), middle], dim=1)))
        levels.append(self.up_to_coarse(torch.cat([self.shrink_middle(levels[1]), coarse], dim=1)))
        return levels

    def in_darknet_order(self) -> list[Conv | DarknetHead]:
        """Every layer that has weights, as Darknet's files list them."""
        parts = list(self.children())
        parts = parts[: parts.index(self.shrink_fine)]
        parts += [self.animal_heads[0], self.shrink_fine, self.up_to_middle, self.animal_heads[1]]
        parts += [self.shrink_middle, self.up_to_coarse, self.animal_heads[2]]
        return [m for part in parts for m in part.modules() if isinstance(m, Conv | DarknetHead)]
