"""Geometry of boxes, held as (..., 4) arrays of x_min, y_min, x_max, y_max."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:4]) / 2


def sizes(boxes: Floats) -> Floats:
    return boxes[..., 2:4] - boxes[..., :2]


def body_lengths(boxes: Floats) -> Floats:
    """The unit that makes distances comparable between cameras: the box's longer side."""
    return np.maximum(sizes(boxes).max(-1), 1)


def body_lengths_apart(a: Floats, b: Floats) -> Floats:
    """(n, m) distances between centres, in the mean body length of the two."""
    across, down = (
        np.subtract.outer(*pair) for pair in zip(centres(a).T, centres(b).T, strict=True)
    )
    lengths = (body_lengths(a)[:, None] + body_lengths(b)) / 2
    return np.asarray(np.sqrt(across * across + down * down) / lengths)


def hull(a: Floats, b: Floats) -> Floats:
    return np.concatenate([np.minimum(a, b)[..., :2], np.maximum(a, b)[..., 2:4]], axis=-1)


def intersection(a: Floats, b: Floats) -> Floats:
    """(n, m) areas that each of `a` shares with each of `b`."""
    width = np.minimum(a[:, 2:3], b[:, 2]) - np.maximum(a[:, 0:1], b[:, 0])
    height = np.minimum(a[:, 3:4], b[:, 3]) - np.maximum(a[:, 1:2], b[:, 1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def overlap(a: Floats, b: Floats) -> Floats:
    """(n, m) intersection over union."""
    shared = intersection(a, b)
    return shared / np.maximum(sizes(a).prod(1)[:, None] + sizes(b).prod(1) - shared, 1e-9)
