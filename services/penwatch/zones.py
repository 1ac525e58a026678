"""What a pen's zones say about the animals in them."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.activity import EATING, LYING, STANDING
from penwatch.boxes import Floats, centres
from penwatch.errors import PenwatchError
from penwatch.frames import Frame
from penwatch.v1.common_pb2 import ZONE_KIND_DRINKER, ZONE_KIND_FEEDER, ZONE_KIND_IGNORE, Zone

CELLS = 256
MOST_ZONES, MOST_CORNERS = 64, 64


def check_zones(zones: Sequence[Zone]) -> None:
    if len(zones) > MOST_ZONES:
        raise PenwatchError(f"a pen can have {MOST_ZONES} zones, not {len(zones)}")
    for zone in zones:
        corners = np.array(zone.corners, np.float32)
        if zone.kind not in (ZONE_KIND_FEEDER, ZONE_KIND_DRINKER, ZONE_KIND_IGNORE):
            raise PenwatchError("a zone must be a feeder, a drinker or one to ignore")
        if corners.size % 2 or not 3 <= corners.size / 2 <= MOST_CORNERS:
            raise PenwatchError(f"a zone needs 3 to {MOST_CORNERS} corners, each an x and a y")
        if not ((corners >= 0) & (corners <= 1)).all():
            raise PenwatchError("a zone's corners must be fractions of the picture, from 0 to 1")
        if cv2.contourArea(corners.reshape(-1, 2)) < 1e-5:
            raise PenwatchError("a zone's corners must go round it in order, and enclose something")


class Zones:
    def __init__(self, zones: Sequence[Zone], size: tuple[int, int]) -> None:
        check_zones(zones)
        self._cells_per_px = (CELLS - 1) / np.array(size * 2)
        masks: dict[int, NDArray[np.uint8]] = {}
        for zone in zones:
            corners = np.rint(np.reshape(zone.corners, (-1, 2)) * (CELLS - 1)).astype(np.int32)
            cv2.fillPoly(
                masks.setdefault(zone.kind, np.zeros((CELLS, CELLS), np.uint8)), [corners], 1
            )
        self._sums = {kind: cv2.integral(mask) for kind, mask in masks.items()}

    def applied(self, frame: Frame) -> Frame:
        """With a feeder, an upright animal is eating when its box touches one, and only then."""
        kept = ~self._touch(ZONE_KIND_IGNORE, np.tile(centres(frame.boxes), 2))
        boxes, activities = frame.boxes[kept], frame.activities[kept]
        feeding = self._touch(ZONE_KIND_FEEDER, boxes)
        elsewhere = (
            ~feeding if ZONE_KIND_FEEDER in self._sums else self._touch(ZONE_KIND_DRINKER, boxes)
        )
        activities[elsewhere, STANDING] += activities[elsewhere, EATING]
        activities[elsewhere, EATING] = activities[feeding, STANDING] = 0
        activities[feeding, EATING] = 1 - activities[feeding, LYING]
        return replace(frame, boxes=boxes, scores=frame.scores[kept], activities=activities)

    def _touch(self, kind: int, boxes: Floats) -> NDArray[np.bool_]:
        if (sums := self._sums.get(kind)) is None:
            return np.zeros(len(boxes), bool)
        cells = np.rint(boxes * self._cells_per_px).clip(0, CELLS - 1).astype(int) + [0, 0, 1, 1]
        left, top, right, bottom = cells.T
        return sums[bottom, right] + sums[top, left] > sums[top, right] + sums[bottom, left]
