"""Fitting a detector, with a checkpoint to resume from."""

import copy
import shutil
import sysconfig
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from penwatch.errors import PenwatchError
from penwatch.networks.heads import Network
from penwatch.training.augment.feed import Feed
from penwatch.training.augment.weather import vary_light
from penwatch.training.checkpoint import Checkpoint
from penwatch.training.detection_loss import detector_loss
from penwatch.training.optimisers import Optimiser, has_bfloat16
from penwatch.training.schedule import Schedule

CHECKPOINT_EVERY_S = 30
PULL_HOME = 20
# Compiling takes a minute or two, which a shorter run does not win back.
COMPILE_FROM_MINUTES = 8


def choose_device(name: str | None = None) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise PenwatchError("this PyTorch sees no CUDA device")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def fit_detector(
    start: Checkpoint,
    feed: Feed,
    schedule: Schedule,
    path: Path,
    report: Callable[[str], None],
    home: Network | None = None,
) -> None:
    """Train to the schedule's end, counting what `start` has already had, and save to `path`.

    The checkpoint holds the moving average of the weights, which is also what a resumed run
    starts from.

    `home` is the network being fine-tuned. Its normalisation statistics stay as they are, and each
    step pulls the weights back towards it, so that however long the run, they stray only so far.
    """
    device, spent_s, seen = feed.device, start.spent_s, start.pictures
    model = start.network.to(device, memory_format=torch.channels_last).train(not home)  # type: ignore[call-overload]
    average = copy.deepcopy(model)
    weights, averages = (
        [tensor for tensor in m.state_dict().values() if tensor.ndim] for m in (model, average)
    )
    homes = (
        [tensor.to(device, copy=True) for tensor in home.state_dict().values() if tensor.ndim]
        if home
        else []
    )
    optimiser = Optimiser(model, 0 if home else schedule.weight_decay, schedule.sgd_momentum)
    bfloat16 = has_bfloat16(device)
    is_long = schedule.share_done(spent_s + 60 * COMPILE_FROM_MINUTES, seen + 5000) < 1

    if compiles := device.type == "cpu" and is_long and _can_compile():
        report("Compiling the network, which takes a minute or two")

    @torch.compile(disable=not compiles)
    def predict(pictures: Tensor) -> tuple[Tensor, ...]:
        with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
            lit = vary_light(pictures) if feed.varies_light else pictures / 255
            return model(lit.contiguous(memory_format=torch.channels_last))

    batches = feed.batches(schedule.batch)
    step, saved_s, recent = 0, spent_s, []
    done = schedule.share_done(spent_s, seen)
    while done < 1:
        started = time.monotonic()
        for _ in range(schedule.passes):
            pictures, animals, fights = next(batches)
            parts = detector_loss(predict(pictures), animals, fights)
            losses = torch.stack(list(parts.values()))
            (losses.sum() / schedule.passes).backward()
            recent.append(losses.detach())
        step, seen = step + 1, seen + schedule.passes * schedule.batch
        optimiser.step(rate := schedule.rate_at(step, done))
        if home:
            torch._foreach_lerp_(weights, homes, PULL_HOME * rate)
        torch._foreach_lerp_(averages, weights, max(0.005, 5 / (step + 4)))
        # The first step is mostly compilation.
        spent_s += (time.monotonic() - started) * (step > 1)
        done = schedule.share_done(spent_s, seen)
        if spent_s - saved_s >= CHECKPOINT_EVERY_S or done == 1:
            means = torch.stack(recent).mean(0)
            if not means.isfinite().all():
                raise PenwatchError(f"the loss is no longer finite; {path} was left as it was")
            replace(start, network=average, spent_s=spent_s, pictures=seen).save(path)
            text = ", ".join(f"{n} {m:.3f}" for n, m in zip(parts, means.tolist(), strict=True))
            report(f"{done:4.0%}  {spent_s / 60:.1f} min, {seen} pictures. Loss: {text}")
            saved_s, recent = spent_s, []


def _can_compile() -> bool:
    return bool(shutil.which("g++")) and Path(sysconfig.get_path("include"), "Python.h").exists()
