"""What changes when the camera sees only part of the pen, so that animals come and go."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, body_lengths, overlap

EDGE_SHARE = 0.02
MOVING_BODY_LENGTHS_PER_S = 0.1
GONE_S, GONE_WHEN_OPEN = 1, 2
# One that was on the move is looked for only this long, and only on its course.
PATIENCE_S, ON_COURSE_IOU = 2, 0.15


def leaving(tracks: NDArray[Any], size: tuple[int, int]) -> NDArray[np.bool_]:
    """Which are at the picture's edge, moving outwards."""
    shares, pace = tracks["box"] / (size * 2), _pace(tracks)
    at_edge = np.c_[shares[:, :2], 1 - shares[:, 2:]] < EDGE_SHARE
    return np.asarray((at_edge & (np.c_[-pace, pace] > MOVING_BODY_LENGTHS_PER_S)).any(1))


def passers(hidden: NDArray[Any], new: NDArray[Any], size: tuple[int, int]) -> NDArray[np.bool_]:
    """(hidden, new): one walked out and the other did not walk in, or the other way round."""
    backwards = new.copy()
    backwards["velocity"] *= -1
    backwards["box"] += np.tile(backwards["velocity"] * new["evidence_s"][:, None], 2)
    return hidden["leaving"][:, None] != leaving(backwards, size)


def is_open(tracks: NDArray[Any], now_s: float) -> bool:
    gone = (tracks["id"] > 0) & tracks["leaving"] & (now_s - tracks["seen_s"] > GONE_S)
    return bool(gone.sum() >= GONE_WHEN_OPEN)


def out_of_reach(tracks: NDArray[Any], now_s: float) -> NDArray[np.bool_]:
    moving = np.hypot(*_pace(tracks).T) > MOVING_BODY_LENGTHS_PER_S
    return moving & (now_s - tracks["seen_s"] > PATIENCE_S)


def on_course(hidden: NDArray[Any], unseen_s: Floats, boxes: Floats) -> NDArray[np.bool_]:
    """(hidden, boxes): whether a box is where that animal would be by now."""
    course = hidden["box"] + np.tile(hidden["velocity"] * unseen_s[:, None], 2)
    return (overlap(course, boxes) > ON_COURSE_IOU) & (unseen_s < PATIENCE_S)[:, None]


def _pace(tracks: NDArray[Any]) -> Floats:
    return tracks["velocity"] / body_lengths(tracks["box"])[:, None]
