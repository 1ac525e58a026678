"""Adding tracked frames up into minutes, each weighted by the time that it stands for."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import LYING, STATES, main_states
from penwatch.boxes import body_lengths, centres
from penwatch.frames import Frame
from penwatch.storage.rows import (
    ANIMAL_MINUTE,
    BOX_SUMS,
    DISTURBED_MINUTE,
    HEAT_GRID,
    PEN_MINUTE,
    Minutes,
)
from penwatch.v1.common_pb2 import Disturbance, Run

TOGETHER_SHARE = 0.75


@dataclass(frozen=True)
class Piece:
    """The part of a frame's time that falls in one second of a minute."""

    frame: Frame
    second: int
    duration_s: float


def pieces_by_minute(frames: Iterable[Frame]) -> dict[int, list[Piece]]:
    minutes = defaultdict(list)
    for frame in frames:
        for second in range(math.floor(frame.start_s), math.ceil(frame.end_s)):
            duration_s = min(frame.end_s, second + 1) - max(frame.start_s, second)
            minutes[second // 60].append(Piece(frame, second % 60, duration_s))
    return minutes


def disturbed_minutes(disturbances: Iterable[Disturbance]) -> NDArray[Any]:
    bits: dict[tuple[int, int], int] = defaultdict(int)
    for each in disturbances:
        for second in range(each.start_s, each.end_s):
            bits[second // 60, each.cause] |= 1 << second % 60
    return np.array([(*key, value) for key, value in bits.items()], DISTURBED_MINUTE)


def tally(run: Run, minute: int, pieces: Sequence[Piece]) -> Minutes:
    pen = np.zeros(1, PEN_MINUTE)
    pen["minute"] = minute
    if not pieces:
        return Minutes(pen, np.zeros(0, ANIMAL_MINUTE), np.zeros(HEAT_GRID))
    frames = [piece.frame for piece in pieces]
    seconds = np.array([piece.second for piece in pieces])
    durations_s = np.array([piece.duration_s for piece in pieces])
    counts = np.array([len(frame.scores) for frame in frames])
    piece = np.repeat(np.arange(len(pieces)), counts)
    weights_s = durations_s[piece]
    boxes = np.concatenate([frame.boxes for frame in frames])
    activity = main_states(np.concatenate([frame.activities for frame in frames]))

    lying = np.bincount(piece, activity == LYING, len(pieces))
    pen["covered_bits"] = np.bitwise_or.reduce(1 << seconds)
    pen["observed_s"] = durations_s.sum()
    pen["view_moving_s"] = durations_s @ [frame.view_moving for frame in frames]
    pen["lying_together_s"] = durations_s @ ((lying >= TOGETHER_SHARE * counts) & (counts > 1))
    pen["score_s"] = weights_s @ np.concatenate([frame.scores for frame in frames])
    pen["most_animals"] = max(counts[seconds == second].min() for second in set(seconds.tolist()))

    ids, animal = np.unique(
        np.concatenate([frame.track_ids for frame in frames]), return_inverse=True
    )
    animals = np.zeros(len(ids), ANIMAL_MINUTE)
    animals["minute"], animals["run_id"], animals["track_id"] = minute, run.id, ids
    spent_s = np.zeros((len(ids), 60, len(STATES)))
    np.add.at(spent_s, (animal, seconds[piece], activity), weights_s)
    main = np.where(spent_s.any(2), spent_s.argmax(2), -1)
    for index, name in enumerate(STATES):
        animals[f"{name}_s"] = spent_s[..., index].sum(1)
        animals[f"{name}_bits"] = (main == index) @ (1 << np.arange(60))
    # A frame that spans several seconds shares its distance between them.
    shares = durations_s / [max(frame.end_s - frame.start_s, 1e-9) for frame in frames]
    moved_px = np.concatenate([frame.moved_px for frame in frames]) * shares[piece]
    animals["distance_px"] = np.bincount(animal, moved_px, len(ids))
    animals["distance_body_lengths"] = np.bincount(animal, moved_px / body_lengths(boxes), len(ids))
    moved_m = np.concatenate([frame.moved_m for frame in frames]) * shares[piece]
    animals["distance_m"] = np.bincount(animal, moved_m, len(ids))
    for name, side in zip(BOX_SUMS, boxes.T, strict=True):
        animals[name] = np.bincount(animal, side * weights_s, len(ids))
    doubts = -np.log(np.concatenate([frame.identity_confidences for frame in frames]).clip(1e-6))
    animals["identity_doubt"] = np.bincount(animal, doubts * shares[piece], len(ids))

    heat = np.zeros(HEAT_GRID)
    cells = centres(boxes)[:, ::-1] / (run.height, run.width) * HEAT_GRID
    rows, columns = np.clip(cells, 0, np.subtract(HEAT_GRID, 1)).astype(int).T
    np.add.at(heat, (rows, columns), weights_s)
    return Minutes(pen, animals, heat)
