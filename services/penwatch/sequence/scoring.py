"""Scoring the close pairs of each second with a sequence model."""

import math
from collections.abc import Iterator, Sequence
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

    def scores(self, second: int, windows: Windows, memory: Memory) -> Floats:
        """For each pair, from both animals' sides and from what `memory` holds of it."""
        steps, features = self.manifest.input_shape
        batch = np.ascontiguousarray(windows.features[..., :features]).reshape(-1, steps, features)
        alone = self._model.infer(batch)["aggression"].reshape(-1, 2).mean(1)
        return blended(memory.clues(second, windows.pairs, alone), self.manifest.settings)

    def pair_scores(self, frames: Sequence[Frame]) -> Iterator[tuple[int, int, int, float]]:
        """The second, both ids and the score of every undisturbed pair in a whole recording."""
        memory = Memory()
        for moment in moments(frames, self.grid):
            if moment.windows:
                scores = self.scores(moment.second, moment.windows, memory)
                if not moment.disturbance:
                    for (a, b), score in sorted(
                        zip(moment.windows.pairs.tolist(), scores.tolist(), strict=True)
                    ):
                        yield moment.second, a, b, score
