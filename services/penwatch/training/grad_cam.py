"""Grad-CAM (Selvaraju et al., 2017): where in a picture the evidence for a class lies."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from penwatch.errors import PenwatchError
from penwatch.ingest.detector import merge_cells, working_size
from penwatch.report.drawing import draw_box, heat_colours
from penwatch.training.checkpoint import Checkpoint
from penwatch.training.classes import AGGRESSION, KINDS, SHEEP
from penwatch.video.pictures import scaled

LEAST_SCORE, BOXED_SCORE = 0.1, 0.5
BOX_COLOUR = (20, 90, 235)


def grad_cam(
    checkpoint: Checkpoint, pixels: NDArray[np.uint8], kind: int
) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """A map in 0..1 of the picture's shape, and the class's detections as (box, score) rows.

    The maps of the neck's three levels are added up, as each sees animals of one size.
    """
    network, card = checkpoint.network, checkpoint.card
    is_taught = (
        card.knows_fights and bool(network.fight_heads)
        if kind == AGGRESSION
        else kind == SHEEP or card.knows_activity
    )
    if not is_taught:
        raise PenwatchError(f"this model was not taught {KINDS[kind]}")
    size = working_size(pixels.shape[1], pixels.shape[0], checkpoint.design.side_px)
    with torch.no_grad():
        levels = network.features(
            torch.from_numpy(scaled(pixels, size)).permute(2, 0, 1)[None] / 255
        )
    levels = [level.requires_grad_() for level in levels]
    cells = network.answer(levels)[kind == AGGRESSION][0]
    scores = cells[4].sigmoid() * (cells[5:].softmax(0)[kind] if kind < SHEEP else 1)
    gradients = torch.autograd.grad(
        scores[scores >= LEAST_SCORE].sum(), levels, materialize_grads=True
    )
    heat = torch.zeros(pixels.shape[:2])
    for level, gradient in zip(levels, gradients, strict=True):
        evidence = (gradient.sum((2, 3), keepdim=True) * level.detach()).sum(1, keepdim=True).relu()
        heat += functional.interpolate(evidence, heat.shape, mode="bilinear")[0, 0]
    rows = torch.cat([cells[:4], scores[None]]).detach().numpy()
    found = np.array(merge_cells(rows, np.array(size * 2), BOXED_SCORE, 0.6), float)
    found[:, :4] *= np.tile(np.divide(pixels.shape[1::-1], size), 2)
    # The hottest spot is as bright as the best score, so that a faint hint stays faint.
    brightest = min(1, scores.max().item() / BOXED_SCORE)
    return (brightest * heat / heat.max().clamp(min=1e-12)).numpy(), found


def explained(checkpoint: Checkpoint, pixels: NDArray[np.uint8], kind: int) -> NDArray[np.uint8]:
    """The picture with its boxes, beside its map."""
    heat, found = grad_cam(checkpoint, pixels, kind)
    boxed, size = pixels.copy(), (pixels.shape[1], pixels.shape[0])
    for *box, score in found.tolist():
        draw_box(boxed, box, size, BOX_COLOUR, f"{KINDS[kind]} {score:.2f}")
    return np.hstack([boxed, heat_colours(pixels, heat)])
