"""Laying tracks beside a simulated pen's truth, to make labels and to measure."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, overlap, sizes
from penwatch.frames import Frame
from penwatch.simulator.detections import simulated_detections, true_boxes
from penwatch.simulator.life import Life
from penwatch.tracking.matching import match
from penwatch.tracking.settings import Settings
from penwatch.tracking.tracker import Tracker

SAME_ANIMAL_IOU = 0.5


def track_all(
    frames: Iterable[Frame], settings: Settings, head_count: int = 0, size: tuple[int, int] = (0, 0)
) -> list[Frame]:
    tracker = Tracker(settings, head_count, size)
    return [tracker.step(frame) for frame in frames]


def tracks_without_pixels(life: Life, fps: float, faultiness: float) -> tuple[list[Frame], Floats]:
    """Simulated detections through the real tracker, and the true boxes at the same times."""
    frames = track_all(
        simulated_detections(life, fps, faultiness), Settings.load(), size=life.scenario.size
    )
    return frames, true_boxes(life, np.array([frame.time_s for frame in frames]))


def agreement(
    frames: Sequence[Frame],
    truth: Floats,
    iou: float = SAME_ANIMAL_IOU,
    weights: Sequence[float] = (),
) -> NDArray[Any]:
    """(highest track id + 1, animals): in how many frames each track lies on each animal."""
    highest = max((frame.track_ids.max(initial=0) for frame in frames), default=0)
    counts = np.zeros((highest + 1, truth.shape[1]), float if weights else np.int64)
    for frame, boxes, weight in zip(frames, truth, weights or [1] * len(frames), strict=True):
        counts[frame.track_ids] += weight * (overlap(frame.boxes, boxes) >= iou)
    return counts


def idf1(frames: Sequence[Frame], truth: Floats) -> float:
    """Each frame counts for the time that it stands for."""
    weights_s = [frame.end_s - frame.start_s for frame in frames]
    boxes = [len(frame.scores) for frame in frames] + np.count_nonzero(sizes(truth).min(-1), 1)
    return identity_f1(agreement(frames, truth, weights=weights_s), boxes @ weights_s)


def identity_f1(agreed: Floats, boxes: float) -> float:
    """The share of boxes, true and tracked, that agree under the best one-to-one naming."""
    return float(2 * agreed[match(-agreed, 0)].sum() / boxes)
