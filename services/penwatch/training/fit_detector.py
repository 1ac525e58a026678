"""Fitting Ghost-YOLO against the clock, with a checkpoint to resume from."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_model, save_file
from torch import Tensor, nn

from penwatch.errors import PenwatchError
from penwatch.networks.ghost_yolo import GhostYolo, Shape
from penwatch.training.detection_loss import detector_loss
from penwatch.training.mosaic import Mosaics, vary_light

WARM_UP_STEPS = 60
CHECKPOINT_EVERY_S = 60


@dataclass(frozen=True)
class Schedule:
    """The rate holds until `cool_down` of the minutes are left, and then falls to nearly zero."""

    minutes: float
    batch: int
    rate: float = 2.5e-3
    weight_decay: float = 0.05
    cool_down: float = 0.45


def load_detector(checkpoint: Path) -> GhostYolo:
    model = GhostYolo(Shape()).fold_shuffles()
    try:
        load_model(model, checkpoint)
    except (SafetensorError, RuntimeError) as error:
        raise PenwatchError(f"{checkpoint} is not a Ghost-YOLO checkpoint") from error
    return model.eval()


def fit_detector(
    mosaics: Mosaics,
    schedule: Schedule,
    checkpoint: Path,
    device: torch.device,
    report: Callable[[str], None],
) -> None:
    """Train until the checkpoint has had `schedule.minutes`, counting those that it had before.

    The checkpoint holds the moving average of the weights, which is also what a resumed run
    starts from.
    """
    model, spent_s, seen = GhostYolo(Shape()).fold_shuffles(), 0.0, 0
    if checkpoint.exists():
        model = load_detector(checkpoint)
        with safe_open(checkpoint, "pt") as file:
            spent_s, seen = float(file.metadata()["spent_s"]), int(file.metadata()["pictures"])
    model = model.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average = copy.deepcopy(model)
    weights, averages = (
        [tensor for tensor in m.state_dict().values() if tensor.ndim] for m in (model, average)
    )
    optimiser = _Optimiser(model, schedule.weight_decay)

    @torch.compile
    def predict(pictures: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            return model(vary_light(pictures).contiguous(memory_format=torch.channels_last))

    step, saved_s, recent = 0, spent_s, []
    while (left := 1 - spent_s / (60 * schedule.minutes)) > 0:
        started = time.monotonic()
        pictures, animals, fights = mosaics.batch(schedule.batch)
        parts = detector_loss(predict(pictures), animals, fights)
        losses = torch.stack(list(parts.values()))
        losses.sum().backward()
        step, seen = step + 1, seen + schedule.batch
        optimiser.step(
            schedule.rate * min(1, step / WARM_UP_STEPS, 0.01 + left / schedule.cool_down)
        )
        torch._foreach_lerp_(averages, weights, max(0.005, 5 / (step + 4)))
        recent.append(losses.detach())
        # The first step is mostly compilation.
        spent_s += (time.monotonic() - started) * (step > 1)
        if spent_s - saved_s >= CHECKPOINT_EVERY_S or spent_s >= 60 * schedule.minutes:
            _save(average, checkpoint, {"spent_s": str(spent_s), "pictures": str(seen)})
            means = zip(parts, torch.stack(recent).mean(0).tolist(), strict=True)
            text = ", ".join(f"{name} {mean:.3f}" for name, mean in means)
            report(f"{spent_s / 60:.0f} of {schedule.minutes:g} min, {seen} pictures: {text}")
            saved_s, recent = spent_s, []


class _Optimiser:
    """Muon for the dense convolutions, which it sees as matrices, and AdamW for the rest."""

    def __init__(self, model: nn.Module, weight_decay: float) -> None:
        self._model = model
        self._dense = [
            layer.weight
            for layer in model.modules()
            if isinstance(layer, nn.Conv2d) and layer.groups == 1 and layer.bias is None
        ]
        self._matrices = [_as_matrix(weight.detach()) for weight in self._dense]
        rest = [p for p in model.parameters() if all(p is not weight for weight in self._dense)]
        self._optimisers: tuple[torch.optim.Optimizer, ...] = (
            torch.optim.Muon(
                self._matrices, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.AdamW(rest, weight_decay=0, betas=(0.9, 0.99), fused=True),
        )

    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self._model.parameters(), 10, foreach=True)
        for matrix, weight in zip(self._matrices, self._dense, strict=True):
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self._model.zero_grad()


def _as_matrix(weight: Tensor) -> Tensor:
    return weight.permute(0, 2, 3, 1).view(len(weight), -1)


def _has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()


def _save(model: nn.Module, path: Path, metadata: dict[str, str]) -> None:
    partial = path.with_suffix(".partial")
    tensors = {name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}
    save_file(tensors, partial, metadata)
    partial.replace(path)
