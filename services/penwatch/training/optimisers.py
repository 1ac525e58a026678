"""The ways to step a detector's weights."""

import torch
from torch import Tensor, nn


class Optimiser:
    """Muon for dense convolutions and AdamW for the rest or, given a momentum, the papers' SGD."""

    def __init__(self, model: nn.Module, weight_decay: float, sgd_momentum: float | None) -> None:
        self._model = model
        self._optimisers: list[torch.optim.Optimizer]
        self._matrices: list[tuple[Tensor, Tensor]] = []
        if sgd_momentum is not None:
            kernels = [p for p in model.parameters() if p.ndim > 1]
            rest = [p for p in model.parameters() if p.ndim == 1]
            self._optimisers = [
                torch.optim.SGD(kernels, momentum=sgd_momentum, weight_decay=weight_decay),
                torch.optim.SGD(rest, momentum=sgd_momentum),
            ]
            return
        dense = [
            layer.weight
            for layer in model.modules()
            if isinstance(layer, nn.Conv2d) and layer.groups == 1 and layer.bias is None
        ]
        matrices = [_as_matrix(weight.detach()) for weight in dense]
        self._matrices = list(zip(matrices, dense, strict=True))
        rest = [p for p in model.parameters() if all(p is not weight for weight in dense)]
        self._optimisers = [
            torch.optim.Muon(matrices, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, weight_decay=0, betas=(0.9, 0.99), fused=True),
        ]

    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self._model.parameters(), 10, foreach=True)
        for matrix, weight in self._matrices:
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self._model.zero_grad()


def _as_matrix(weight: Tensor) -> Tensor:
    return weight.permute(0, 2, 3, 1).view(len(weight), -1)
