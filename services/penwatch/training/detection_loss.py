"""The detector's loss: task-aligned assignment of cells to boxes, with partial labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from penwatch.networks.heads import FIGHT_STRIDES, STRIDES

CELLS_PER_BOX = 9
BOX_WEIGHT = 4.0
ACTIVITY_WEIGHT = 1.5
FIGHT_WEIGHT = 0.2
# Large animals are few in a batch, so the levels that find them count for more.
LEVEL_WEIGHTS = {8: 1.0, 16: 1.6, 32: 3.0}


class Targets(NamedTuple):
    """What one head should find in a batch of square pictures."""

    pictures: Tensor  # (n,) the picture that each box is in
    boxes: Tensor  # (n, 4)
    activities: Tensor  # (n, 3), zeros where unknown
    labelled: Tensor  # (batch, side / 8, side / 8), 1 where "no box" is known to be true


def detector_loss(
    outputs: Sequence[Tensor], animals: Targets, fights: Targets
) -> dict[str, Tensor]:
    """The weighted parts of the loss; their sum is what training lowers."""
    parts = _head_loss(outputs[0], animals, STRIDES)
    if len(outputs) > 1:
        fight = _head_loss(outputs[1], fights, FIGHT_STRIDES)
        parts["fight"] = FIGHT_WEIGHT * (fight["score"] + fight["box"])
    return parts


def _head_loss(output: Tensor, targets: Targets, strides: Sequence[int]) -> dict[str, Tensor]:
    rows = output.transpose(1, 2).flatten(0, 1)
    with torch.no_grad():
        steps = [stride // STRIDES[0] for stride in strides]
        known = [targets.labelled[:, n // 2 :: n, n // 2 :: n].flatten(1) for n in steps]
        anchors = output.shape[2] // sum(level.shape[1] for level in known)
        known = [level.repeat(1, anchors) for level in known]
        cells, owners, quality = _assign(rows, targets, np.repeat(strides, anchors).tolist())
        wanted = torch.zeros_like(rows[:, 4]).index_put_((cells,), quality)
        weight = torch.cat(known, dim=1).flatten().index_fill_(0, cells, 1)
        levels = [torch.full_like(k, LEVEL_WEIGHTS[s]) for k, s in zip(known, strides, strict=True)]
        weight *= torch.cat(levels, dim=1).flatten()
        quality = quality * weight[cells]
        total = quality.sum().clamp(min=2 * len(output))
    chosen = rows[cells]
    scores = functional.binary_cross_entropy_with_logits(
        rows[:, 4], wanted, weight, reduction="sum"
    )
    misfit = 1 - _overlap(chosen[:, :4], targets.boxes[owners])[1]
    parts = {"score": scores / total, "box": BOX_WEIGHT * (misfit * quality).sum() / total}
    if rows.shape[1] > 5:
        surprise = -(targets.activities[owners] * chosen[:, 5:].log_softmax(1)).sum(1)
        parts["activity"] = ACTIVITY_WEIGHT * (surprise * quality).sum() / total
    return parts


def _assign(rows: Tensor, targets: Targets, strides: Sequence[int]) -> tuple[Tensor, ...]:
    """The cells that answer for a box, that box's index, and the score that each should give.

    `strides` has an entry for each anchor of each level. Only the 5 x 5 cells around a box's centre
    compete, which keeps the cost independent of the picture's size.
    """
    boxes, side = targets.boxes[:, None], targets.labelled.shape[1] * STRIDES[0]
    centres = (boxes[..., :2] + boxes[..., 2:]) / 2
    span = torch.arange(-2, 3, device=rows.device)
    around = torch.cartesian_prod(span, span)
    first = targets.pictures[:, None] * (len(rows) // len(targets.labelled))
    candidates, allowed = [], []
    for stride in strides:
        count = side // stride
        at = (centres / stride).long() + around
        points = (at + 0.5) * stride
        inside = ((points > boxes[..., :2]) & (points < boxes[..., 2:])).all(-1)
        allowed.append(inside & ((at >= 0) & (at < count)).all(-1))
        at = at.clamp(0, count - 1)
        candidates.append(first + at[..., 1] * count + at[..., 0])
        first = first + count * count
    cells = torch.cat(candidates, dim=1)
    iou = _overlap(rows[cells, :4], boxes)[0] * torch.cat(allowed, dim=1)
    fitness, best = (rows[cells, 4].sigmoid().sqrt() * iou**6).topk(CELLS_PER_BOX)
    cells, iou = cells.gather(1, best), iou.gather(1, best)
    claim = torch.zeros_like(rows[:, 4]).scatter_reduce_(0, cells.flatten(), iou.flatten(), "amax")
    won = (iou > 0) & (iou >= claim[cells])
    fitness, iou = fitness * won, iou * won
    quality = fitness / (fitness.amax(1, keepdim=True) + 1e-20) * iou.amax(1, keepdim=True)
    return cells[won], won.nonzero()[:, 0], quality[won]


def _overlap(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and generalised IoU."""
    shared = (a[..., 2:].minimum(b[..., 2:]) - a[..., :2].maximum(b[..., :2])).clamp(min=0).prod(-1)
    union = (a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1) - shared
    hull = (a[..., 2:].maximum(b[..., 2:]) - a[..., :2].minimum(b[..., :2])).prod(-1)
    return shared / union, shared / union - (hull - union) / hull
