"""Stored minutes as structured arrays. A `_bits` field has bit n set for second n of its minute."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import STATES

HEAT_GRID = (24, 32)
WHOLE_MINUTE = 2**60 - 1
# A box's sides summed over the seconds seen, so that their mean can be had after any adding.
BOX_SUMS = ("x_min_s", "y_min_s", "x_max_s", "y_max_s")
DISTURBED_MINUTE = np.dtype([("minute", np.int64), ("cause", np.int64), ("bits", np.int64)])
PEN_MINUTE = np.dtype(
    [
        ("minute", np.int64),
        ("covered_bits", np.int64),
        ("observed_s", float),
        ("view_moving_s", float),
        ("lying_together_s", float),
        ("score_s", float),  # detector scores summed over animal-seconds
        ("most_animals", np.int64),  # the most that stayed in view for a whole second
    ]
)
ANIMAL_MINUTE = np.dtype(
    [
        ("minute", np.int64),
        ("run_id", object),
        ("track_id", np.int64),
        *((f"{activity}_s", float) for activity in STATES),
        *((f"{activity}_bits", np.int64) for activity in STATES),
        ("distance_px", float),
        ("distance_body_lengths", float),
        ("identity_doubt", float),  # minus the log of the chance that the track kept its animal
        ("distance_m", float),
        *((name, float) for name in BOX_SUMS),
    ]
)


@dataclass(frozen=True)
class Minutes:
    pen: NDArray[Any]  # PEN_MINUTE, in time order
    animals: NDArray[Any]  # ANIMAL_MINUTE, in time order
    heat: NDArray[np.float64]  # HEAT_GRID animal-seconds, over all of the minutes
    disturbed: NDArray[Any] = field(default_factory=lambda: np.zeros(0, DISTURBED_MINUTE))


def by_activity(animals: NDArray[Any], suffix: str) -> NDArray[Any]:
    """(rows, STATES): the `s` or the `bits` columns side by side."""
    return np.stack([animals[f"{activity}_{suffix}"] for activity in STATES], axis=1)


def joined(parts: Sequence[Minutes]) -> Minutes:
    """Of one or more spans that follow each other."""
    pen, animals, disturbed = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("pen", "animals", "disturbed")
    )
    return Minutes(pen, animals, np.sum([part.heat for part in parts], axis=0), disturbed)


def since(minutes: Minutes, start_s: float) -> Minutes:
    """Its heat map is still that of them all."""
    pen, animals, disturbed = (
        rows[rows["minute"].searchsorted(start_s / 60) :]
        for rows in (minutes.pen, minutes.animals, minutes.disturbed)
    )
    return Minutes(pen, animals, minutes.heat, disturbed)
