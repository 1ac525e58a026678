"""A minute's animals and its heat map as compressed bytes. Both layouts are stored formats."""

import json
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.storage.rows import ANIMAL_MINUTE, HEAT_GRID

_COUNTS = ("track_id", "standing_bits", "lying_bits", "eating_bits", "unknown_bits")
_SUMS = (
    *("standing_s", "lying_s", "eating_s", "unknown_s", "identity_doubt"),
    *("distance_px", "distance_body_lengths", "distance_m"),
    *("x_min_s", "y_min_s", "x_max_s", "y_max_s"),
)
_PACKED = np.dtype([("run", "<i8"), *((n, "<i8") for n in _COUNTS), *((n, "<f8") for n in _SUMS)])


def pack_animals(rows: NDArray[Any], *, rounded: bool = False) -> bytes:
    """The runs' ids as a line of JSON, then the rows with like bytes together, which compress well.

    A minute that nothing can be added to is `rounded` to seven digits, which halves it.
    """
    runs = sorted(set(rows["run_id"]))
    packed = np.zeros(len(rows), _PACKED)
    packed["run"] = [runs.index(run) for run in rows["run_id"]]
    for name in _COUNTS + _SUMS:
        packed[name] = rows[name].astype(np.float32) if rounded and name in _SUMS else rows[name]
    planes = packed.view(np.uint8).reshape(-1, _PACKED.itemsize).T
    return zlib.compress(json.dumps(runs).encode() + b"\n" + planes.tobytes(), 1)


def unpack_animals(minutes: Sequence[int], blobs: Iterable[bytes]) -> NDArray[Any]:
    runs: list[str] = []
    parts, first_runs = [np.zeros((0, _PACKED.itemsize), np.uint8)], []
    for blob in blobs:
        names, _, planes = zlib.decompress(blob).partition(b"\n")
        parts.append(np.frombuffer(planes, np.uint8).reshape(_PACKED.itemsize, -1).T)
        first_runs.append(len(runs))
        runs += json.loads(names)
    packed = np.ascontiguousarray(np.concatenate(parts)).view(_PACKED)[:, 0]
    counts = np.array([len(part) for part in parts[1:]], int)
    rows = np.zeros(len(packed), ANIMAL_MINUTE)
    rows["minute"] = np.repeat(minutes, counts)
    rows["run_id"] = np.array(runs, object)[
        packed["run"] + np.array(first_runs, int).repeat(counts)
    ]
    for name in _COUNTS + _SUMS:
        rows[name] = packed[name]
    return rows


def added_animals(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    """Of one minute. Adding works for the bit fields too, as no second is ever added twice."""
    rows = np.concatenate([old, new])
    keys = rows[["run_id", "track_id"]].tolist()
    order = {key: place for place, key in enumerate(sorted(set(keys)))}
    places = np.array([order[key] for key in keys], int)
    sums = np.zeros(len(order), ANIMAL_MINUTE)
    sums[places] = rows
    for name in _COUNTS[1:] + _SUMS:
        sums[name] = 0
        np.add.at(sums[name], places, rows[name])
    return sums


def pack_heat(heat: NDArray[np.float64]) -> bytes:
    return zlib.compress(heat.astype("<f4").tobytes(), 1)


def summed_heat(blobs: Iterable[bytes]) -> NDArray[np.float64]:
    total = np.zeros(HEAT_GRID)
    for blob in blobs:
        total += np.frombuffer(zlib.decompress(blob), "<f4").reshape(HEAT_GRID)
    return total
