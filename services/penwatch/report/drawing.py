"""Boxes and heat, drawn on RGB pictures."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from penwatch.activity import STATES, main_states
from penwatch.boxes import Floats
from penwatch.v1 import welfare_pb2
from penwatch.v1.common_pb2 import Picture
from penwatch.video.pictures import decode_picture, encode_jpeg

Colour = tuple[int, int, int]
VERDICT_COLOURS: dict[int, Colour] = {
    welfare_pb2.VERDICT_UNSPECIFIED: (96, 102, 112),
    welfare_pb2.VERDICT_NORMAL: (20, 90, 235),
    welfare_pb2.VERDICT_ABNORMAL: (225, 25, 30),
}
FIGHT_COLOUR = (214, 110, 0)


def draw_box(
    pixels: NDArray[np.uint8],
    box: Sequence[float],
    source_size: tuple[int, int],
    colour: Colour,
    label: str,
) -> None:
    """`box` is in the pixels of `source_size`, which the picture may have been scaled from."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = (
        (np.multiply(box, (width, height) * 2) / (source_size * 2)).round().astype(int).tolist()
    )
    scale = max(width, height, 560) / 1500
    cv2.rectangle(pixels, (left, top), (right, bottom), colour, max(2, round(4 * scale)))
    if not label:
        return
    (text_width, text_height), below = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    left, top = min(left, width - text_width - 4), max(top, text_height + below)
    cv2.rectangle(
        pixels,
        (left - 1, top - text_height - below),
        (left + text_width + 4, top),
        colour,
        cv2.FILLED,
    )
    cv2.putText(
        pixels,
        label,
        (left + 2, top - below),
        cv2.FONT_HERSHEY_SIMPLEX,
        scale,
        (255, 255, 255),
        1,
        cv2.LINE_AA,
    )


def draw_animal(
    pixels: NDArray[np.uint8],
    box: Sequence[float],
    source_size: tuple[int, int],
    track_id: int,
    verdict: int,
    activity: str = "",
) -> None:
    """An abnormal animal also gets a mark, so that colour is not the only sign."""
    label = f"{track_id}{'!' * (verdict == welfare_pb2.VERDICT_ABNORMAL)} {activity}".strip()
    draw_box(pixels, box, source_size, VERDICT_COLOURS[verdict], label)


def heat_overlay(pixels: NDArray[np.uint8], heat_map: welfare_pb2.HeatMap) -> NDArray[np.uint8]:
    """The picture in grey, brighter and warmer where animals spent more time."""
    grid = np.array(heat_map.animal_s, np.float32).reshape(-1, heat_map.columns)
    heat = cv2.resize(
        cv2.GaussianBlur(grid, (0, 0), 0.7), pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    return heat_colours(pixels, np.sqrt(np.clip(heat / max(heat.max(), 1e-9), 0, 1)))


def heat_colours(pixels: NDArray[np.uint8], level: Floats) -> NDArray[np.uint8]:
    """`level` is in 0..1 for each pixel."""
    colours = cv2.applyColorMap((255 * level).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    opacity = np.minimum(2.2 * level, 0.85, dtype=np.float32)
    dimmed = cv2.convertScaleAbs(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), alpha=0.6)
    grey = cv2.cvtColor(dimmed, cv2.COLOR_GRAY2RGB)
    return np.asarray(cv2.blendLinear(grey, colours, 1 - opacity, opacity), np.uint8)


def marked_jpeg(picture: Picture) -> bytes:
    """With each animal's box, id and activity."""
    pixels, frame = decode_picture(picture.jpeg, "the picture"), picture.frame
    states = main_states(np.reshape(frame.activities, (-1, 3)))
    for box, track, state in zip(
        np.reshape(frame.boxes, (-1, 4)).tolist(), frame.track_ids, states, strict=False
    ):
        size = picture.width, picture.height
        draw_animal(pixels, box, size, track, welfare_pb2.VERDICT_UNSPECIFIED, STATES[state])
    return encode_jpeg(pixels, 92)
