"""What the LSTM sees of one second: each close pair's coordinates, free of camera and frame rate.

Lengths are in the pair's body lengths, speeds in body lengths a second, and directions are
measured from the line between the two animals.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, centres, hull, sizes
from penwatch.sequence.paths import NEAR_S, Paths

# A model takes the first so many, so new ones go at the end.
FEATURES = 23
GAP, ADVANCE, SIDESTEP, SPEED, OTHER_ADVANCE, OTHER_SIDESTEP, OTHER_SPEED = 0, 3, 4, 5, 9, 10, 11
CLOSE_BODY_LENGTHS = 2.8
TOUCHING_BODY_LENGTHS = 1.6
LEAST_TRAVEL_BODY_LENGTHS = 0.25
MOST_PAIRS = 256


@dataclass(frozen=True)
class Windows:
    pairs: NDArray[np.int64]  # (pairs, 2) track ids, the lower first
    features: NDArray[np.float32]  # (pairs, 2, steps, FEATURES), from each animal's side
    boxes: Floats  # (pairs, 4) around both, at their closest in the second
    closest_s: Floats  # (pairs,)
    drives: Floats  # (pairs,) above zero when the first advances and the second gives way


def windows_of(paths: Paths) -> Windows | None:
    """The pairs that might be fighting in this second, if any. One may be hidden by the other."""
    grid, lengths = paths.grid, paths.lengths
    now, near = grid.around(0), grid.around(NEAR_S)
    able = np.flatnonzero(~paths.lying & paths.seen.any(1))
    places = paths.places[:, near][:, :: grid.steps_per_s // 5]
    middles, in_view = places.mean(1), paths.seen[:, near].max(1)
    travel = np.abs(places - middles[:, None]).max(1)

    a, b = able[np.array(np.triu_indices(len(able), 1))]
    unit = (lengths[a] + lengths[b]) / 2
    roaming = travel[a] + travel[b]
    hopeful = (
        (roaming > LEAST_TRAVEL_BODY_LENGTHS * unit)
        & (np.abs(middles[a] - middles[b]) - roaming < TOUCHING_BODY_LENGTHS * unit)
        & (in_view[a] | in_view[b])
    )
    a, b, unit = a[hopeful], b[hopeful], unit[hopeful]
    gaps = np.abs(paths.places[b] - paths.places[a]) / unit[:, None]
    least = gaps[:, near].min(1)
    chosen = np.flatnonzero(
        (gaps[:, now].min(1) < CLOSE_BODY_LENGTHS) & (least < TOUCHING_BODY_LENGTHS)
    )
    if not len(chosen):
        return None
    chosen = chosen[least[chosen].argsort(kind="stable")[:MOST_PAIRS]]
    pairs, closest = np.stack([a, b], axis=1)[chosen], now.start + gaps[chosen, now].argmin(1)
    boxes = paths.boxes[pairs] / unit[chosen, None, None, None]
    features = _features(boxes, paths.seen[pairs], grid.steps_per_s)
    return Windows(
        paths.ids[pairs],
        features,
        hull(*paths.boxes[pairs.T, closest]),
        paths.times_s[closest],
        features[:, 0, :, [ADVANCE, OTHER_ADVANCE]].sum(0).mean(1),
    )


def _features(boxes: Floats, seen: NDArray[np.bool_], steps_per_s: int) -> NDArray[np.float32]:
    """From (pairs, 2, steps, 4) boxes in body lengths."""
    boxes = boxes.astype(np.float32)
    path = centres(boxes).view(np.complex64)[..., 0]
    offset = path[:, ::-1] - path
    gap = np.abs(offset)
    line = offset / (gap + 1e-6)
    lengthwise = line.real**2
    shared = np.minimum(boxes, boxes[:, ::-1])[..., 2:] - np.maximum(boxes, boxes[:, ::-1])[..., :2]
    change = np.diff(boxes, axis=2, prepend=boxes[:, :, :1]) * steps_per_s
    jolt = np.abs(np.diff(change, axis=2, prepend=change[:, :, :1]))
    velocity = centres(change).view(np.complex64)[..., 0] * line.conj()
    width, height = np.moveaxis(sizes(boxes), -1, 0)
    along = width * lengthwise + height * line.imag**2

    together = [gap - 1, np.minimum(*np.moveaxis(shared, -1, 0)), np.abs(lengthwise - line.imag**2)]
    motion = [velocity.real, velocity.imag, np.abs(velocity), along, width + height - along, seen]
    # Seen from the other side, the line between them points the other way.
    others = [
        sign * column[:, ::-1] for sign, column in zip((-1, -1, 1, 1, 1, 1), motion, strict=True)
    ]
    shape = [
        np.log1p(2 * np.minimum.reduce([*np.moveaxis(np.abs(change), -1, 0)])),
        np.log1p(np.abs(sizes(change)) @ np.ones(2, np.float32)),
        np.log1p(jolt @ np.full(4, 0.25, np.float32)),
        np.sqrt(np.abs(width * height)),
    ]
    columns = [*together, *motion, *others, *shape, *(column[:, ::-1] for column in shape)]
    return np.clip(np.stack(columns, axis=-1, dtype=np.float32), -4, 4)
