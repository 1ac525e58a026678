"""Whether a picture can be trusted: too dark or blocked to show anything, frozen, or moving."""

import zlib
from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats

SHRINK = 8
LEAST_CONTRAST = 3
CHANGED_LEVELS = 6
MOVING_SHARE = 0.2
FROZEN_AFTER_S, STILL_LEVELS, PICTURES_REMEMBERED = 30, 2, 200


def thumbnail(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Grey, and averaged over enough pixels that sensor noise is gone."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    size = max(grey.shape[1] // SHRINK, 2), max(grey.shape[0] // SHRINK, 2)
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8)


def is_blank(small: NDArray[np.uint8]) -> bool:
    """The extremes are ignored, so that a camera's own caption does not count as a view."""
    levels = np.sort(small, axis=None, kind="stable")
    return int(levels[-len(levels) // 25]) - int(levels[len(levels) // 25]) < 2 * LEAST_CONTRAST


def has_moved(before: NDArray[np.uint8], after: NDArray[np.uint8], animals: Floats) -> bool:
    """Whether much of the background changed. `animals` are boxes in the thumbnails' pixels."""
    changed = cv2.absdiff(before, after) > CHANGED_LEVELS
    background = np.ones(after.shape, bool)
    cells = np.maximum(animals + [-1, -1, 2, 2], 0).astype(int)
    for left, top, right, bottom in cells.tolist():
        background[top:bottom, left:right] = False
    return bool(
        np.count_nonzero(changed & background) > MOVING_SHARE * np.count_nonzero(background)
    )


class Freeze:
    """A frozen camera repeats its pictures to the bit. Sleeping sheep do not, thanks to noise."""

    def __init__(self) -> None:
        self._anchor: NDArray[np.uint8] | None = None
        self._seen, self._fresh_s = deque[int](maxlen=PICTURES_REMEMBERED), 0.0

    def is_frozen(self, time_s: float, pixels: NDArray[np.uint8], small: NDArray[np.uint8]) -> bool:
        if self._anchor is None or cv2.norm(self._anchor, small, cv2.NORM_INF) > STILL_LEVELS:
            self._anchor, self._fresh_s = small, time_s
        elif (checksum := zlib.crc32(pixels.data)) not in self._seen:
            self._seen.append(checksum)
            self._fresh_s = time_s
        return time_s - self._fresh_s > FROZEN_AFTER_S
