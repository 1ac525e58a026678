"""The ways to step a detector's weights."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

MUON_MOMENTUM = 0.95
# Five rounds of this odd polynomial bring every singular value near to 1.
ROUNDS, LINEAR, CUBIC, QUINTIC = 5, 3.4445, -4.775, 2.0315


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()


class Optimiser:
    """Muon for dense convolutions and AdamW for the rest or, given a momentum, the papers' SGD."""

    def __init__(self, model: nn.Module, weight_decay: float, sgd_momentum: float | None) -> None:
        self._model = model
        self._optimisers: list[torch.optim.Optimizer]
        dense: list[Tensor] = []
        if sgd_momentum is None:
            dense = [
                layer.weight
                for layer in model.modules()
                if isinstance(layer, nn.Conv2d) and layer.groups == 1 and layer.bias is None
            ]
            rest = [p for p in model.parameters() if all(p is not weight for weight in dense)]
            self._optimisers = [
                torch.optim.AdamW(rest, weight_decay=0, betas=(0.9, 0.99), fused=True)
            ]
        else:
            kernels = [p for p in model.parameters() if p.ndim > 1]
            rest = [p for p in model.parameters() if p.ndim == 1]
            self._optimisers = [
                torch.optim.SGD(kernels, momentum=sgd_momentum, weight_decay=weight_decay),
                torch.optim.SGD(rest, momentum=sgd_momentum),
            ]
        self._muon = Muon(dense, weight_decay)

    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self._model.parameters(), 10, foreach=True)
        self._muon.step(rate)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self._model.zero_grad()


class Muon:
    """As torch's with `match_rms_adamw`, but for kernels, and in bfloat16 only where that is fast.

    On any other CPU, torch's takes longer than the forward and backward passes together.
    """

    def __init__(self, kernels: Sequence[Tensor], weight_decay: float) -> None:
        self._kernels = [(kernel, torch.zeros_like(kernel)) for kernel in kernels]
        self._weight_decay = weight_decay

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for kernel, momentum in self._kernels:
            if kernel.grad is None:
                continue
            momentum.lerp_(kernel.grad, 1 - MUON_MOMENTUM)
            change = _orthogonal(kernel.grad.lerp(momentum, MUON_MOMENTUM).flatten(1))
            kernel.mul_(1 - rate * self._weight_decay)
            kernel.sub_(change.reshape(kernel.shape), alpha=0.2 * rate * max(change.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    wide = matrix / matrix.norm().clamp(min=1e-7)
    if has_bfloat16(wide.device):
        wide = wide.bfloat16()
    for _ in range(ROUNDS):
        square = wide @ wide.T
        wide = wide.addmm(
            square.addmm(square, square, beta=CUBIC, alpha=QUINTIC), wide, beta=LINEAR
        )
    return wide
