"""From labelled tracks to windows with answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.sequence.paths import Grid
from penwatch.sequence.scoring import moments
from penwatch.sequence.windows import (
    ADVANCE,
    FEATURES,
    GAP,
    OTHER_ADVANCE,
    OTHER_SIDESTEP,
    SIDESTEP,
)
from penwatch.training.aggression.recordings import Labelled, shares


@dataclass(frozen=True)
class Lesson:
    """One recording's scored pairs, in time order."""

    features: NDArray[np.float16]  # (n, 2, steps, FEATURES)
    seconds: NDArray[np.int64]
    pairs: NDArray[np.int64]  # (n, 2)
    answers: NDArray[np.float32]  # the share of the second spent fighting; NaN if unlabelled


def lesson_of(recording: Labelled, grid: Grid) -> Lesson:
    """A fight whose animals are not named is put down to the pair that lunges most."""
    found = [(m.second, m.windows) for m in moments(recording.frames, grid) if m.windows]
    counts = [len(windows.pairs) for _, windows in found]
    seconds = np.repeat(np.array([second for second, _ in found], np.int64), counts)
    pairs = np.concatenate([np.zeros((0, 2), np.int64), *(windows.pairs for _, windows in found)])
    empty = np.zeros((0, 2, grid.steps, FEATURES))
    features = np.concatenate(
        [empty, *(windows.features for _, windows in found)], dtype=np.float16
    )
    likeliest_first = np.lexsort((-_lunging(features[:, 0]), seconds))
    answers = np.zeros(len(seconds), np.float32)
    for named in {fight.pair for fight in recording.fights}:
        rows = likeliest_first[np.isin(pairs[likeliest_first], list(named)).sum(1) == len(named)]
        rows = rows[np.unique(seconds[rows], return_index=True)[1]]
        share = shares([fight for fight in recording.fights if fight.pair == named], seconds[rows])
        answers[rows] = np.maximum(answers[rows], share)
    answers[~np.isin(seconds, recording.seconds)] = np.nan
    return Lesson(features, seconds, pairs, answers)


def _lunging(features: NDArray[np.float16]) -> NDArray[np.float32]:
    """Closing and parting at short range count for it, and passing by counts against."""
    gap, *speeds = (
        features[..., n].astype(np.float32)
        for n in (GAP, ADVANCE, OTHER_ADVANCE, SIDESTEP, OTHER_SIDESTEP)
    )
    closing, passing = np.abs(speeds[0] - speeds[1]), np.abs(speeds[2] - speeds[3])
    return ((closing - passing / 2) * np.exp(-gap)).mean(1, np.float32)
