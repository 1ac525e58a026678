"""How a pair has scored of late. Animals that were at odds a minute ago are likelier to be now."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats
from penwatch.errors import PenwatchError
from penwatch.v1.sequence_pb2 import PairMemory

SPANS_S = np.array([3, 10, 60])
# The manifest's settings that weigh a score's clues, and their values for a model that has none.
WEIGHTS = {"weight_now": 1.0, **{f"weight_{span}s": 0.0 for span in SPANS_S}, "bias": 0.0}
FORGET_S, MOST_PAIRS = 180, 1024
LEAST_SCORE = 1e-4


class Memory:
    def __init__(self, messages: Iterable[PairMemory] = ()) -> None:
        self._pairs = {(m.track_a, m.track_b): (m.second, m.sums[:]) for m in messages}
        if any(len(sums) != 2 * len(SPANS_S) for _, sums in self._pairs.values()):
            raise PenwatchError("the sequence state cannot be read; start a new run")

    def clues(self, second: int, pairs: NDArray[np.int64], scores: Floats) -> Floats:
        """Add the scores. Returns (pairs, WEIGHTS): their log odds, recent means' logs, and 1."""
        keys, unknown = [*map(tuple, pairs.tolist())], (-np.inf, [0.0] * 2 * len(SPANS_S))
        last, sums = zip(*(self._pairs.pop(key, unknown) for key in keys), strict=True)
        ages_s = second - np.array(last)[:, None]
        fading = np.where(ages_s > FORGET_S, 0, np.exp(-ages_s / SPANS_S))
        scores, ones = scores.astype(float).clip(LEAST_SCORE, 1 - LEAST_SCORE), np.ones(len(keys))
        totals = (
            np.reshape(sums, (-1, 2, len(SPANS_S))) * fading[:, None]
            + np.c_[scores, ones][..., None]
        )
        for key, row in zip(keys, totals.reshape(len(keys), -1).tolist(), strict=True):
            self._pairs[key] = (second, row)
        while len(self._pairs) > MOST_PAIRS:
            del self._pairs[next(iter(self._pairs))]
        return np.c_[np.log(scores / (1 - scores)), np.log(totals[:, 0] / totals[:, 1]), ones]

    def messages(self, now: int) -> list[PairMemory]:
        return [
            PairMemory(track_a=a, track_b=b, second=second, sums=sums)
            for (a, b), (second, sums) in self._pairs.items()
            if now - second <= FORGET_S
        ]


def blended(clues: Floats, settings: Mapping[str, float]) -> Floats:
    log_odds = clues @ [settings.get(name, weight) for name, weight in WEIGHTS.items()]
    return 1 / (1 + np.exp(-log_odds))
