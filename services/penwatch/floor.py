"""From the picture to the pen's floor, in metres."""

import numpy as np

from penwatch.boxes import Floats
from penwatch.errors import PenwatchError
from penwatch.v1.common_pb2 import Floor

BODY_HEIGHT_M = 0.45
# Near the horizon a pixel is many metres, so a point is taken no further than this allows.
LEAST_NEARNESS = 0.2


def check_floor(floor: Floor) -> None:
    picture, metres = np.array(floor.picture), np.array(floor.metres)
    if picture.size != 8 or metres.size != 8 or not np.isfinite([picture, metres]).all():
        raise PenwatchError(
            "the floor needs four points in the picture, and the same four in metres"
        )
    if not ((picture >= 0) & (picture <= 1)).all():
        raise PenwatchError(
            "the floor's picture points must be fractions of the picture, from 0 to 1"
        )
    for name, corners in (("picture", picture), ("metres", metres)):
        sides = np.diff(corners.view(complex), append=corners.view(complex)[0])
        turns = np.sin(np.angle(sides * np.roll(sides, 1).conj()))
        if not ((turns > 0.05).all() or (turns < -0.05).all()):
            raise PenwatchError(
                f"the floor's {name} points must go round it in order, with no three in a line"
            )
    if not (floor.fisheye_degrees == 0 or 60 <= floor.fisheye_degrees <= 260):
        raise PenwatchError(
            f"fisheye_degrees must be from 60 to 260, not {floor.fisheye_degrees:g}"
        )
    if not (floor.camera_height_m == 0 or 1 <= floor.camera_height_m <= 200):
        raise PenwatchError(f"camera_height_m must be from 1 to 200, not {floor.camera_height_m:g}")


class FloorMap:
    def __init__(self, floor: Floor, size: tuple[int, int]) -> None:
        check_floor(floor)
        self._middle, self._half_view = np.array(size) / 2, np.radians(floor.fisheye_degrees) / 2
        # Bodies move in a plane above the floor, which is the floor shrunk towards the camera.
        self._scale = 1 - BODY_HEIGHT_M / floor.camera_height_m if floor.camera_height_m else 1
        rays = self._rays(np.reshape(floor.picture, (4, 2)) * size)
        points = np.c_[np.reshape(floor.metres, (4, 2)), np.ones(4)]
        from_rays, to_points = (p[:3].T * np.linalg.solve(p[:3].T, p[3]) for p in (rays, points))
        self._homography = to_points @ np.linalg.inv(from_rays)
        self._homography /= (rays @ self._homography[2]).min()

    def metres_between(self, before_px: Floats, after_px: Floats) -> Floats:
        """For (n, 2) middles of bodies."""
        points = self._rays(np.concatenate([before_px, after_px])) @ self._homography.T
        before, after = np.split(points[:, :2] / np.maximum(points[:, 2:], LEAST_NEARNESS), 2)
        return self._scale * np.hypot(*(after - before).T)

    def _rays(self, points_px: Floats) -> Floats:
        """A fisheye is taken to be equidistant: the angle grows in step with the radius."""
        offsets = (points_px - self._middle) / np.hypot(*self._middle)
        angles = np.hypot(*offsets.T) * self._half_view
        return np.c_[offsets * np.sinc(angles / np.pi)[:, None], np.cos(angles)]
