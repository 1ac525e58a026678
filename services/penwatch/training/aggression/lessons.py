"""From labelled tracks to windows with answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.sequence.paths import Grid
from penwatch.sequence.scoring import moments
from penwatch.sequence.windows import FEATURES
from penwatch.training.aggression.recordings import Labelled, shares


@dataclass(frozen=True)
class Lesson:
    """One recording's scored pairs, in time order.

    Where a fight's animals are not named and several pairs are close, all are `suspects`: one of
    them has the answer, and nothing is known of the others.
    """

    features: NDArray[np.float16]  # (n, 2, steps, FEATURES)
    seconds: NDArray[np.int64]
    pairs: NDArray[np.int64]  # (n, 2)
    answers: NDArray[np.float32]  # the share of the second spent fighting; NaN if unlabelled
    suspects: NDArray[np.bool_]


def lesson_of(recording: Labelled, grid: Grid) -> Lesson:
    found = [(m.second, m.windows) for m in moments(recording.frames, grid) if m.windows]
    counts = [len(windows.pairs) for _, windows in found]
    seconds = np.repeat(np.array([second for second, _ in found], np.int64), counts)
    pairs = np.concatenate([np.zeros((0, 2), np.int64), *(windows.pairs for _, windows in found)])
    answers, suspects = np.zeros(len(seconds), np.float32), np.zeros(len(seconds), bool)
    for named in {fight.pair for fight in recording.fights}:
        share = shares([fight for fight in recording.fights if fight.pair == named], seconds)
        share *= np.isin(pairs, list(named)).sum(1) == len(named)
        answers = np.maximum(answers, share, dtype=np.float32)
        suspects |= (share > 0) & (len(named) < 2) & (np.repeat(counts, counts) > 1)
    answers[~np.isin(seconds, recording.seconds)] = np.nan
    empty = np.zeros((0, 2, grid.steps, FEATURES))
    features = np.concatenate(
        [empty, *(windows.features for _, windows in found)], dtype=np.float16
    )
    return Lesson(features, seconds, pairs, answers, suspects)
