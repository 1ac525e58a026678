"""One analysed picture as arrays, and its form on the wire."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats
from penwatch.errors import PenwatchError
from penwatch.v1 import common_pb2

MOST_ANIMALS = 500
LONGEST_HOLD_S = 2.5


@dataclass(frozen=True)
class Frame:
    """The fields are those of the Frame message, with its flat tables given their shapes."""

    index: int
    time_s: float
    start_s: float
    end_s: float
    boxes: Floats  # (n, 4)
    scores: Floats  # (n,)
    activities: Floats  # (n, 3)
    fight_boxes: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    view_moving: bool = False
    inference_ms: float = 0.0
    track_ids: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    moved_px: Floats = field(default_factory=lambda: np.zeros(0))
    identity_confidences: Floats = field(default_factory=lambda: np.zeros(0))
    moved_m: Floats = field(default_factory=lambda: np.zeros(0))

    def to_message(self) -> common_pb2.Frame:
        fields: dict[str, Any] = {
            name: value.ravel().tolist() if isinstance(value, np.ndarray) else value
            for name, value in vars(self).items()
        }
        return common_pb2.Frame(**fields)


def read_frames(messages: Iterable[common_pb2.Frame], *, tracked: bool) -> list[Frame]:
    frames = [_read_frame(message, tracked) for message in messages]
    for earlier, later in pairwise(frames):
        if later.time_s <= earlier.time_s:
            raise PenwatchError(f"frame {later.index} is not later than frame {earlier.index}")
    return frames


def _read_frame(message: common_pb2.Frame, tracked: bool) -> Frame:
    count = len(message.scores)
    if count > MOST_ANIMALS:
        raise PenwatchError(
            f"frame {message.index} has {count} animals; the limit is {MOST_ANIMALS}"
        )
    if (
        not message.time_s - 1
        <= message.start_s
        <= message.end_s
        <= message.time_s + LONGEST_HOLD_S
        < 1e11
    ):
        raise PenwatchError(f"frame {message.index} has a start_s or end_s far from its time_s")

    counted = count * tracked
    shapes: dict[str, tuple[int, ...]] = {
        "boxes": (count, 4),
        "scores": (count,),
        "activities": (count, 3),
        "fight_boxes": (len(message.fight_boxes) // 4, 4),
        "track_ids": (counted,),
        "moved_px": (counted,),
    } | {name: (count,) for name in ("identity_confidences", "moved_m") if getattr(message, name)}
    tables: dict[str, Any] = {
        "identity_confidences": np.ones(counted),
        "moved_m": np.zeros(counted),
    }
    for name, shape in shapes.items():
        values = getattr(message, name)[:]
        # They are 32-bit, so their sum is finite just when all of them are.
        if len(values) != math.prod(shape) or not math.isfinite(sum(values)):
            raise PenwatchError(f"frame {message.index} needs {name} of shape {shape}, all finite")
        tables[name] = np.array(values, np.int64 if name == "track_ids" else float).reshape(shape)
    tables["identity_confidences"] = np.minimum(np.maximum(tables["identity_confidences"], 0), 1)
    return Frame(
        message.index,
        message.time_s,
        message.start_s,
        message.end_s,
        view_moving=message.view_moving,
        inference_ms=message.inference_ms,
        **tables,
    )
