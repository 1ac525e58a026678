"""The lamb paper's tracker, kept as a baseline."""

from dataclasses import dataclass, field, replace

import numpy as np

from penwatch.boxes import Floats, centres
from penwatch.frames import Frame
from penwatch.tracking.matching import match

LEAST_SCORE = 0.25


@dataclass
class CentroidTracker:
    """Each box takes the id of the nearest centre in the last frame used.

    As in the paper, a frame is used only if it has as many boxes as the first one had, or as
    `head_count` if that is given.
    """

    head_count: int = 0
    places: Floats = field(default_factory=lambda: np.zeros((0, 2)))

    def step(self, frame: Frame) -> Frame:
        found = np.flatnonzero(frame.scores >= LEAST_SCORE)
        here, moved_px = centres(frame.boxes[found]), np.zeros(len(found))
        if len(found) != (len(self.places) or self.head_count or len(found)):
            found, moved_px = found[:0], moved_px[:0]
        elif len(self.places):
            distances = np.linalg.norm(self.places[:, None] - here, axis=2)
            rows, columns = match(distances, np.inf)
            found, moved_px, self.places = found[columns], distances[rows, columns], here[columns]
        else:
            self.places = here
        return replace(
            frame,
            boxes=frame.boxes[found],
            scores=frame.scores[found],
            activities=frame.activities[found],
            track_ids=np.arange(1, len(found) + 1),
            moved_px=moved_px,
        )
