"""Finding pictures that are flipped, rotated, blurred or recoloured copies of one another.

The middle of each picture is unrolled into rings. Turning the picture slides the rings along, and
mirroring it reverses them, so neither changes the strength of any frequency around a ring. Those
strengths name the likely copies, which are then aligned and compared.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

THUMBNAIL_PX = 96
RINGS, ANGLES, FREQUENCIES = 20, 128, 16
CANDIDATES = 8
LEAST_CORRELATION = 0.93
# Frames of a fixed camera correlate well too, but differ strongly where an animal has moved.
MOST_LOCAL_DIFFERENCE = 0.9


@dataclass(frozen=True)
class Thumbnail:
    grey: NDArray[np.uint8]
    short_side_px: int

    @classmethod
    def of(cls, pixels: NDArray[np.uint8]) -> "Thumbnail":
        grey, short = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), min(pixels.shape[:2])
        size = [
            min(round(side * THUMBNAIL_PX / short), 8 * THUMBNAIL_PX) for side in grey.shape[::-1]
        ]
        return cls(
            np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8), short
        )


def find_copies(thumbnails: Sequence[Thumbnail]) -> set[tuple[int, int]]:
    pairs = _matching([_rings(thumbnail, 1) for thumbnail in thumbnails])
    # A rotated copy may sit on a grown canvas, at the scale of the original.
    sides = Counter(thumbnail.short_side_px for thumbnail in thumbnails)
    for usual, _ in sides.most_common(2 * (len(sides) > 1)):
        shares = [min(1, max(0.4, usual / thumbnail.short_side_px)) for thumbnail in thumbnails]
        pairs |= _matching(list(map(_rings, thumbnails, shares)))
    return pairs


def _rings(thumbnail: Thumbnail, share: float) -> NDArray[np.float32]:
    radius = 0.48 * THUMBNAIL_PX * share
    smooth = cv2.GaussianBlur(thumbnail.grey.astype(np.float32), (0, 0), radius / 30)
    centre = [(side - 1) / 2 for side in smooth.shape[::-1]]
    rings = cv2.warpPolar(smooth, (RINGS, ANGLES), centre, radius, cv2.INTER_LINEAR).T
    rings = rings - rings.mean()
    return np.asarray(rings / (rings.std() + 1e-3), np.float32)


def _matching(unrolled: Sequence[NDArray[np.float32]]) -> set[tuple[int, int]]:
    rings = np.array(unrolled)
    spectra = np.fft.rfft(rings)
    strengths = np.sqrt(np.abs(spectra[..., :FREQUENCIES])).reshape(len(rings), -1)
    lengths, pairs = (strengths**2).sum(1), set()
    for start in range(0, len(rings), 512):
        distances = lengths - 2 * strengths[start : start + 512] @ strengths.T
        nearest = np.argpartition(distances, min(CANDIDATES, len(rings) - 1))[:, : CANDIDATES + 1]
        for one, others in enumerate(nearest, start):
            both_ways = np.stack([spectra[others], spectra[others].conj()], axis=1)
            fits = np.fft.irfft((spectra[one] * both_ways.conj()).sum(2)) / rings[one].size
            for other, fit in zip(others.tolist(), fits, strict=True):
                if other != one and fit.max() > LEAST_CORRELATION:
                    mirrored, turn = divmod(int(fit.argmax()), ANGLES)
                    aligned = np.roll(rings[other, :, :: 1 - 2 * mirrored], turn + mirrored, 1)
                    difference = uniform_filter(np.abs(rings[one] - aligned), 3)
                    if difference.max() < MOST_LOCAL_DIFFERENCE:
                        pairs.add((min(one, other), max(one, other)))
    return pairs
