"""A labelled picture, as training and evaluation see it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

EVERYWHERE = np.array([[-1e5, -1e5, 1e5, 1e5]], np.float32)
NO_BOXES = np.zeros((0, 4), np.float32)


@dataclass(frozen=True)
class Example:
    """RGB pixels, with boxes as (n, 4) corners in them.

    `activities` is (n, 3) probabilities, with a row of zeros where the activity is not known.
    `doubtful` regions may or may not hold sheep, so they teach nothing.
    `fights` is None where nobody has said whether the picture holds one.
    """

    name: str
    pixels: NDArray[np.uint8]
    boxes: NDArray[np.float32]
    activities: NDArray[np.float32]
    doubtful: NDArray[np.float32]
    fights: NDArray[np.float32] | None

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def labels_animals(self) -> bool:
        """False for a picture of a set in which only fights were boxed."""
        return bool(len(self.boxes)) or not (self.doubtful < -1e3).any()
