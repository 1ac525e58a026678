"""A pen's zones and floor points over a picture, so that a person can check them."""

import cv2
import numpy as np

from penwatch.names import word_of
from penwatch.v1.common_pb2 import Pen
from penwatch.video.pictures import decode_picture, encode_jpeg

COLOURS = {
    "feeder": (0, 230, 90),
    "drinker": (0, 200, 255),
    "ignore": (255, 60, 200),
    "floor": (255, 220, 0),
}


def outlined_jpeg(jpeg: bytes, pen: Pen) -> bytes:
    pixels = decode_picture(jpeg, "the picture")
    shapes = [(word_of(zone, "kind"), zone.corners) for zone in pen.zones]
    shapes += [("floor", pen.floor.picture)] * pen.HasField("floor")
    for name, corners in shapes:
        points = np.rint(np.reshape(corners, (-1, 2)) * pixels.shape[1::-1]).astype(np.int32)
        cv2.polylines(pixels, [points], True, COLOURS[name], 3)
        place = (points[points.sum(1).argmin()] + (6, 18)).tolist()
        cv2.putText(pixels, name, place, cv2.FONT_HERSHEY_SIMPLEX, 0.5, COLOURS[name], 1)
    return encode_jpeg(pixels, 92)
