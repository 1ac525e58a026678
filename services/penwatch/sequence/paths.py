"""Every animal's boxes around one second, on an even grid of times whatever the frame rate."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import LYING
from penwatch.boxes import Floats, body_lengths, centres
from penwatch.frames import Frame
from penwatch.inference.model import Manifest
from penwatch.v1.common_pb2 import CAUSE_CAMERA_MOVING, CAUSE_FLOCK_RUNNING, Cause

RUNNING_BODY_LENGTHS_PER_S, RUNNING_SHARE, FEWEST_RUNNING = 0.7, 0.6, 3
NEAR_S = 2


@dataclass(frozen=True)
class Grid:
    """One second, with `context_s` more on each side."""

    context_s: int
    steps_per_s: int

    @classmethod
    def of(cls, manifest: Manifest) -> Grid:
        steps_per_s = int(manifest.settings.get("steps_per_s", 5))
        return cls(manifest.input_shape[0] // steps_per_s // 2, steps_per_s)

    @property
    def steps(self) -> int:
        return (2 * self.context_s + 1) * self.steps_per_s

    def around(self, seconds: int) -> slice:
        """The steps of the scored second, and of up to that many on each side."""
        margin = max(self.context_s - seconds, 0) * self.steps_per_s
        return slice(margin, self.steps - margin)


@dataclass(frozen=True)
class Paths:
    grid: Grid
    times_s: Floats  # (steps,)
    ids: NDArray[np.int64]  # (animals,) in rising order
    boxes: Floats  # (animals, steps, 4), straight through any absence
    seen: NDArray[np.bool_]  # (animals, steps)
    lying: NDArray[np.bool_]  # (animals,) whenever seen near this second
    view_moving: bool
    fight_boxes: Floats  # of the scored second

    @cached_property
    def places(self) -> NDArray[np.complex128]:
        return centres(self.boxes) @ np.array([1, 1j])

    @cached_property
    def lengths(self) -> Floats:
        return body_lengths(self.boxes).mean(1)

    def disturbance(self) -> Cause | None:
        if self.view_moving:
            return CAUSE_CAMERA_MOVING
        now = self.grid.around(0)
        travel = self.places[:, min(now.stop, self.grid.steps - 1)] - self.places[:, now.start]
        running = np.count_nonzero(np.abs(travel) > RUNNING_BODY_LENGTHS_PER_S * self.lengths)
        present = np.count_nonzero(self.seen[:, now].any(1))
        return (
            CAUSE_FLOCK_RUNNING if running >= max(FEWEST_RUNNING, RUNNING_SHARE * present) else None
        )


def paths_around(frames: Sequence[Frame], second: int, grid: Grid) -> Paths | None:
    """None when no animal was seen. `frames` are in time order."""

    def within(seconds: int) -> Sequence[Frame]:
        first, last = (
            bisect_left(frames, float(time_s), key=lambda frame: frame.time_s)
            for time_s in (second - seconds, second + 1 + seconds)
        )
        return frames[first:last]

    around, near = within(grid.context_s), within(min(NEAR_S, grid.context_s))
    counts = [len(frame.track_ids) for frame in around]
    if not sum(counts) or not near:
        return None
    ids, animal = np.unique(np.concatenate([f.track_ids for f in around]), return_inverse=True)
    frame_of_row = np.repeat(np.arange(len(around)), counts)
    frames_s = np.array([frame.time_s for frame in around]) - second
    steps_s = np.arange(grid.steps) / grid.steps_per_s - grid.context_s

    # Laying the tracks end to end on one axis lets a single interpolation serve them all.
    spacing_s = 100.0
    axis = animal * spacing_s + frames_s[frame_of_row]
    order, middles = axis.argsort(), np.arange(len(ids)) * spacing_s
    axis, boxes = axis[order], np.concatenate([f.boxes for f in around])[order]
    first = axis[axis.searchsorted(middles - spacing_s / 2)]
    last = axis[axis.searchsorted(middles + spacing_s / 2) - 1]
    at = np.clip(middles[:, None] + steps_s, first[:, None], last[:, None])

    present = np.zeros((len(ids), len(around)), bool)
    present[animal, frame_of_row] = True
    nearest = np.rint(np.interp(steps_s, frames_s, np.arange(len(around))) - 1e-6).astype(int)
    starts_s, ends_s = np.array([(frame.start_s, frame.end_s) for frame in around]).T - second
    watched = steps_s < ends_s[np.maximum(starts_s.searchsorted(steps_s, "right") - 1, 0)]
    watched &= steps_s >= starts_s[0]
    upright = np.concatenate([f.track_ids[f.activities[:, LYING] < 0.7] for f in near])
    return Paths(
        grid,
        second + steps_s,
        ids,
        np.stack([np.interp(at, axis, column) for column in boxes.T], axis=-1),
        present[:, nearest] & (watched | (np.abs(frames_s[nearest] - steps_s) < 0.3)),
        np.isin(ids, np.concatenate([f.track_ids[f.activities[:, LYING] >= 0.7] for f in near]))
        & ~np.isin(ids, upright),
        3 * sum(frame.view_moving for frame in near) > len(near),
        np.concatenate([np.zeros((0, 4)), *(frame.fight_boxes for frame in within(0))]),
    )
