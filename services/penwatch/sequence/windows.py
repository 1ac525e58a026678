"""What the LSTM sees of one second: each close pair's coordinates, free of camera and frame rate.

Lengths are in the pair's body lengths, speeds in body lengths a second, and directions are
measured from the line between the two animals.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import LYING
from penwatch.boxes import Floats, body_lengths, centres, hull, sizes
from penwatch.frames import Frame

BEFORE_S, AFTER_S, STEPS_PER_S = 2, 2, 5
STEPS = (BEFORE_S + 1 + AFTER_S) * STEPS_PER_S
SCORED = slice(BEFORE_S * STEPS_PER_S, (BEFORE_S + 1) * STEPS_PER_S)
FEATURES = 15
CLOSE_BODY_LENGTHS = 2.8
TOUCHING_BODY_LENGTHS = 1.6
LEAST_TRAVEL_BODY_LENGTHS = 0.25
MOST_PAIRS = 256


@dataclass(frozen=True)
class Windows:
    pairs: NDArray[np.int64]  # (pairs, 2) track ids, the lower first
    features: NDArray[np.float32]  # (2, pairs, STEPS, FEATURES), from each animal's side
    boxes: Floats  # (pairs, 4) around both, at their closest in the second
    closest_s: Floats  # (pairs,)


def windows_of(frames: Sequence[Frame], second: int) -> Windows | None:
    """The pairs that might be fighting in this second, if any. Other seconds give context."""
    frames = [f for f in frames if second - BEFORE_S <= f.time_s < second + 1 + AFTER_S]
    now = [f for f in frames if second <= f.time_s < second + 1]
    if not now or 3 * sum(f.view_moving for f in frames) > len(frames):
        return None
    upright = [f.track_ids[f.activities[:, LYING] < 0.7] for f in now]
    ids = np.unique(np.concatenate(upright))
    if len(ids) < 2:
        return None
    times_s = second - BEFORE_S + np.arange(STEPS) / STEPS_PER_S
    boxes, seen = _resample(frames, ids, times_s)
    paths = centres(boxes) @ np.array([1, 1j])
    lengths = body_lengths(boxes).mean(1)

    a, b = np.triu_indices(len(ids), 1)
    unit = (lengths[a] + lengths[b]) / 2
    travel = np.abs(paths - paths.mean(1, keepdims=True)).max(1) / lengths
    gaps = np.abs(paths[b] - paths[a]) / unit[:, None]
    likely = (
        (gaps[:, SCORED].min(1) < CLOSE_BODY_LENGTHS)
        & (gaps.min(1) < TOUCHING_BODY_LENGTHS)
        & (travel[a] + travel[b] > LEAST_TRAVEL_BODY_LENGTHS)
    )
    chosen = np.flatnonzero(likely)
    if not len(chosen):
        return None
    chosen = chosen[gaps[chosen].min(1).argsort(kind="stable")[:MOST_PAIRS]]
    a, b, unit = a[chosen], b[chosen], unit[chosen]
    closest = SCORED.start + gaps[chosen, SCORED].argmin(1)
    sides = [
        _features(boxes[one], boxes[other], seen[one], seen[other], unit)
        for one, other in ((a, b), (b, a))
    ]
    around = hull(boxes[a, closest], boxes[b, closest])
    return Windows(np.stack([ids[a], ids[b]], axis=1), np.stack(sides), around, times_s[closest])


def _resample(
    frames: Sequence[Frame], ids: NDArray[np.int64], times_s: Floats
) -> tuple[Floats, NDArray[np.bool_]]:
    """(ids, steps, 4) boxes, straight through any absence, and whether each was really seen."""
    owners = np.concatenate([f.track_ids for f in frames])
    offsets_s = np.repeat(
        [f.time_s - times_s[0] for f in frames], [len(f.track_ids) for f in frames]
    )
    # Laying the tracks end to end on one axis lets a single interpolation serve them all.
    spacing_s = 100.0
    axis = owners * spacing_s + offsets_s
    order = axis.argsort()
    axis, boxes = axis[order], np.concatenate([f.boxes for f in frames])[order]
    first = axis[axis.searchsorted(ids * spacing_s)]
    last = axis[axis.searchsorted((ids + 1) * spacing_s) - 1]
    wanted = ids[:, None] * spacing_s + (times_s - times_s[0])
    at = np.clip(wanted, first[:, None], last[:, None])
    nearest = axis[np.rint(np.interp(at, axis, np.arange(len(axis)))).astype(int)]
    resampled = np.stack([np.interp(at, axis, column) for column in boxes.T], axis=-1)
    return resampled, np.abs(nearest - wanted) < 0.3


def _features(
    one: Floats,
    other: Floats,
    one_seen: NDArray[np.bool_],
    other_seen: NDArray[np.bool_],
    unit: Floats,
) -> NDArray[np.float32]:
    one, other = one / unit[:, None, None], other / unit[:, None, None]
    paths = [centres(boxes) @ np.array([1, 1j]) for boxes in (one, other)]
    gap = np.abs(paths[1] - paths[0])
    line = (paths[1] - paths[0]) / (gap + 1e-6)
    shared = np.minimum(one[..., 2:], other[..., 2:]) - np.maximum(one[..., :2], other[..., :2])
    columns = [gap - 1, shared.min(-1), np.abs(line.real**2 - line.imag**2)]
    for boxes, path, seen in zip((one, other), paths, (one_seen, other_seen), strict=True):
        velocity = np.diff(path, prepend=path[:, :1]) * STEPS_PER_S * line.conj()
        width, height = np.moveaxis(sizes(boxes), -1, 0)
        along = width * line.real**2 + height * line.imag**2
        columns += [
            velocity.real,
            velocity.imag,
            np.abs(velocity),
            along,
            width + height - along,
            seen,
        ]
    return np.clip(np.stack(columns, axis=-1), -4, 4).astype(np.float32)
