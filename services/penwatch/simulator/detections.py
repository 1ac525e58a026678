"""What a faulty detector would report of a pen, without drawing it, for long spans."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import body_lengths, intersection, sizes
from penwatch.frames import Frame
from penwatch.simulator.camera import Camera
from penwatch.simulator.flock import HEAD_DROP, HEAD_TURN, HEADING, LOWERED, X, Y
from penwatch.simulator.life import Life

# Rump, chest, nose and two pairs of feet.
RADII_M = np.array([0.195, 0.18, 0.06, 0.07, 0.07])
FRAMES_AT_ONCE = 1000
SMALLEST_PX = 4
WALKING_M_PER_S = 0.3


def true_boxes(life: Life, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
    """(times, animals, 4), from a few spheres that stand for each body."""
    poses = np.moveaxis(life.poses(times_s), 2, 0)
    back, drop, zero = 0.53 - 0.35 * poses[LOWERED], poses[HEAD_DROP], 0 * poses[X]
    nose = 0.24 + (0.33 + 0.1 * drop - 0.16 * drop**2) * np.exp(0.8j * poses[HEAD_TURN])
    along = np.stack([zero - 0.25, zero + 0.15, nose, zero - 0.3, zero + 0.22], axis=-1)
    height = np.stack(
        [back, back, np.maximum(back + 0.16 - 0.47 * drop, 0.08), zero + 0.07, zero + 0.07], axis=-1
    )
    size = life.sizes[:, None]
    floor = (poses[X] + 1j * poses[Y])[..., None] + size * along * np.exp(1j * poses[HEADING])[
        ..., None
    ]
    spheres = np.stack([floor.real, floor.imag, size * height], axis=-1)
    boxes = Camera.over(life.scenario, life.layout).sphere_bounds(spheres, size * RADII_M)
    return np.clip(boxes, 0, life.scenario.size * 2)


def simulated_detections(
    life: Life, fps: float, faultiness: float = 1, *, sparse: bool = False
) -> Iterator[Frame]:
    """Boxes tremble, and among neighbours they also stretch, weaken and go missing.

    With `sparse`, a second in which nobody walks has only its last frame, as from ingest.
    """
    rng, end_s = life.scenario.rng("detections"), 0.0
    indexes = np.arange(int(life.scenario.seconds * fps))
    if sparse:
        seconds = (np.arange(len(indexes) + 1) / fps).astype(int)
        places = life.poses(np.arange(seconds[-1] + 1.0))[..., [X, Y]]
        walking = np.append(np.hypot(*np.diff(places, axis=0).T).max(0) > WALKING_M_PER_S, True)
        indexes = indexes[walking[seconds[:-1]] | (np.diff(seconds) > 0)]
    times_s = indexes / fps
    count = life.scenario.animals
    drift, hidden_until_s = np.zeros((count, 4)), np.zeros(count)
    truth = chain.from_iterable(
        zip(true_boxes(life, part), life.activities(part), strict=True)
        for part in np.array_split(times_s, len(times_s) // FRAMES_AT_ONCE + 1)
    )
    for index, (boxes, activity) in zip(indexes.tolist(), truth, strict=True):
        time_s, start_s, end_s = index / fps, end_s, (index + 1) / fps
        shared = intersection(boxes, boxes) * (1 - np.eye(count))
        crowding = np.minimum(shared.sum(1) / np.maximum(sizes(boxes).prod(1), 1), 1)
        spread = faultiness * body_lengths(boxes) * (0.01 + 0.04 * crowding**2)
        drift = 0.6 * drift + rng.standard_t(4, (count, 4)) * spread[:, None]
        vanish = rng.random(count) < faultiness * (0.01 + 0.3 * crowding**4) / fps
        hidden_until_s[vanish] = time_s + rng.exponential(0.6, vanish.sum())
        seen = rng.permutation(
            np.flatnonzero((time_s >= hidden_until_s) & (sizes(boxes).min(1) > SMALLEST_PX))
        )
        corners = np.sort((boxes + drift).reshape(-1, 2, 2), axis=1).reshape(-1, 4)
        scores = np.clip(0.9 - 0.3 * faultiness * crowding**2 + rng.normal(0, 0.04, count), 0.15, 1)
        mistaken = rng.random(count) < 0.05 * faultiness
        activities = (
            0.05 + 0.85 * np.eye(3)[np.where(mistaken, rng.integers(3, size=count), activity)]
        )
        yield Frame(index, time_s, start_s, end_s, corners[seen], scores[seen], activities[seen])
