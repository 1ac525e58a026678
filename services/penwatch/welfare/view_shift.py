"""Whether a camera still sees what it saw before, from the edges of all that is not an animal."""

import zlib

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.v1.common_pb2 import Picture

SIZE = (160, 120)
LEAST_LIKENESS, LEAST_PEAK, MOST_SHIFT = 0.3, 0.15, 0.03
LEAST_BACKGROUND, LEAST_COLOUR = 0.25, 2
# The usual view follows slow change, such as bedding and shadows.
LEARNING = 0.15


def compare_view(usual: bytes, pixels: NDArray[np.uint8], picture: Picture) -> tuple[bool, bytes]:
    """Whether it is another view, and the usual one from now on. Day and infrared have one each."""
    small = cv2.resize(pixels, SIZE, interpolation=cv2.INTER_AREA)
    views = np.zeros((2, *SIZE[::-1]), np.float32)
    if usual:
        views[:] = np.frombuffer(zlib.decompress(usual), np.uint8).reshape(views.shape) / 255
    view = views[int(np.ptp(small, axis=2).mean() < LEAST_COLOUR)]
    edges, background = _edges(small), _background(picture)
    if background.mean() < LEAST_BACKGROUND:
        return False, usual
    if not view.any():
        view[:] = np.where(background, edges, edges[background].mean())
    elif _differs(*(np.where(background, a - a[background].mean(), 0) for a in (view, edges))):
        return True, usual
    else:
        view += LEARNING * background * (edges - view)
    return False, zlib.compress(np.rint(255 * views).astype(np.uint8).tobytes(), 1)


def _edges(small: NDArray[np.generic]) -> NDArray[np.float32]:
    """From 0 to 1, whatever the exposure."""
    levels = np.log(cv2.GaussianBlur(small.astype(np.float32).mean(2), (0, 0), 1) + 8)
    strength = np.hypot(cv2.Sobel(levels, -1, 1, 0), cv2.Sobel(levels, -1, 0, 1))
    return np.minimum(strength / (np.quantile(strength, 0.95) + 1e-6), 1).astype(np.float32)


def _background(picture: Picture) -> NDArray[np.bool_]:
    boxes = (
        np.reshape(picture.frame.boxes, (-1, 4))
        / ((picture.width, picture.height) * 2)
        * (SIZE * 2)
    )
    background = np.ones(SIZE[::-1], bool)
    for left, top, right, bottom in (
        (boxes + [-3, -3, 4, 4]).clip(0, max(SIZE)).astype(int).tolist()
    ):
        background[top:bottom, left:right] = False
    return background


def _differs(before: NDArray[np.float32], now: NDArray[np.float32]) -> bool:
    likeness = np.vdot(before, now) / (np.linalg.norm(before) * np.linalg.norm(now) + 1e-9)
    shift, peak = cv2.phaseCorrelate(before, now, cv2.createHanningWindow(SIZE, cv2.CV_32F))
    return bool(
        likeness < LEAST_LIKENESS
        or (peak > LEAST_PEAK and np.linalg.norm(shift) > MOST_SHIFT * SIZE[0])
    )
