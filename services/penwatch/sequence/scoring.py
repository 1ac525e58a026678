"""Scoring the close pairs of each second with a sequence model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from penwatch.boxes import Floats
from penwatch.errors import PenwatchError
from penwatch.frames import Frame
from penwatch.inference.model import Model
from penwatch.sequence.memory import Memory, blended
from penwatch.sequence.paths import Grid, paths_around
from penwatch.sequence.windows import Windows, windows_of
from penwatch.v1.common_pb2 import CAUSE_CAMERA_MOVING, Cause


@dataclass(frozen=True)
class Moment:
    """One second. It has no windows when no pair is close, or the camera moves."""

    second: int
    disturbance: Cause | None
    windows: Windows | None
    fight_boxes: Floats

    @property
    def pairs(self) -> int:
        return len(self.windows.pairs) if self.windows else 0


def moments(
    frames: Sequence[Frame], grid: Grid, first: float = -math.inf, until: float = math.inf
) -> Iterator[Moment]:
    for second in sorted({math.floor(f.time_s) for f in frames if first <= f.time_s < until}):
        if paths := paths_around(frames, second, grid):
            cause = paths.disturbance()
            windows = None if cause == CAUSE_CAMERA_MOVING else windows_of(paths)
            yield Moment(second, cause, windows, paths.fight_boxes)


class Scorer:
    def __init__(self, model: Model) -> None:
        self.manifest = model.manifest
        if "aggression" not in self.manifest.outputs:
            raise PenwatchError(f"{self.manifest.name} is not a sequence model")
        self._model, self.grid = model, Grid.of(self.manifest)

    def scored(self, moments: Iterable[Moment], memory: Memory) -> Iterator[tuple[Moment, Floats]]:
        """Each pair's score, from both animals' sides and from what `memory` holds of it."""
        steps, features = self.manifest.input_shape
        # A call to the model costs as much as ten pairs do, so seconds share one.
        for group in _in_groups(moments, self.manifest.max_batch // 2):
            windows = [m.windows.features[..., :features] for m in group if m.windows]
            alone: Floats = np.zeros(0)
            if windows:
                batch = np.concatenate(windows).reshape(-1, steps, features)
                alone = self._model.infer(batch)["aggression"].reshape(-1, 2).mean(1)
            for moment in group:
                scores, alone = np.split(alone, [moment.pairs])
                if moment.windows:
                    clues = memory.clues(moment.second, moment.windows.pairs, scores)
                    scores = blended(clues, self.manifest.settings)
                yield moment, scores

    def pair_scores(self, frames: Sequence[Frame]) -> Iterator[tuple[int, int, int, float]]:
        """The second, both ids and the score of every undisturbed pair in a whole recording."""
        for moment, scores in self.scored(moments(frames, self.grid), Memory()):
            if moment.windows and not moment.disturbance:
                pairs = moment.windows.pairs.tolist()
                for (a, b), score in sorted(zip(pairs, scores.tolist(), strict=True)):
                    yield moment.second, a, b, score


def _in_groups(moments: Iterable[Moment], most_pairs: int) -> Iterator[list[Moment]]:
    group, pairs = list[Moment](), 0
    for moment in moments:
        if group and pairs + moment.pairs > most_pairs:
            yield group
            group, pairs = [], 0
        group.append(moment)
        pairs += moment.pairs
    yield group
