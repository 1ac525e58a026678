"""A frame of video, and the pictures that are made of it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from penwatch.video.codec import Codec
from penwatch.video.deferred import Deferred, Geometry
from penwatch.video.pictures import scaled

_thread = threading.local()


@dataclass(frozen=True)
class SourceFrame:
    """It has not yet been converted, and may not even have been decoded."""

    index: int
    time_s: float
    duration_s: float
    pixel_aspect: float
    picture: av.VideoFrame | Deferred
    codec: Codec
    packets: Sequence[av.Packet[Any]] = ()  # those read since the frame before
    rotation: int | None = None  # in place of the frame's own

    @property
    def frame(self) -> av.VideoFrame:
        return self.picture.frame() if isinstance(self.picture, Deferred) else self.picture

    @property
    def geometry(self) -> Geometry:
        picture = self.picture
        return picture.geometry if isinstance(picture, Deferred) else Geometry.of(picture)

    @property
    def is_shortcut(self) -> bool:
        return isinstance(self.picture, Deferred) and self.picture.is_shortcut

    @property
    def size(self) -> tuple[int, int]:
        """Width and height when upright."""
        width, height, _ = self.geometry
        return (height, width) if self._turns % 2 else (width, height)

    @property
    def display_size(self) -> tuple[float, float]:
        """The same, with the stretch of pixels that are not square."""
        width, height = self.size
        return (
            (width, height * self.pixel_aspect)
            if self._turns % 2
            else (width * self.pixel_aspect, height)
        )

    @property
    def _turns(self) -> int:
        return round((self.rotation or self.geometry.rotation) / 90) % 4

    def fitted(self, long_side_px: int) -> NDArray[np.uint8]:
        """RGB in its true shape, and no larger than that."""
        scale = min(long_side_px / max(self.display_size), 1)
        width, height = (max(round(side * scale), 2) for side in self.display_size)
        return self.rgb((width, height))

    def rgb(self, size: tuple[int, int]) -> NDArray[np.uint8]:
        """Upright, and scaled to `size` straight from the decoder's planes."""
        frame = self.frame
        if frame.format.name.startswith("yuv") and 2 * max(size) <= max(self.size):
            # Shrinking the planes first takes half the time of doing both at once.
            frame = self._converted(frame, size, frame.format.name, "AREA")
        return self._upright(self._converted(frame, size, "rgb24", "BILINEAR"))

    def grey(self, size: tuple[int, int]) -> NDArray[np.uint8]:
        """A thumbnail. Of a large picture, sixteen samples for each pixel are enough."""
        width, height = size
        if self.size[0] <= 8 * width:
            return self._upright(self._converted(self.frame, size, "gray", "AREA"))
        samples = self._converted(self.frame, (4 * width, 4 * height), "gray", "POINT")
        return scaled(self._upright(samples), size)

    def _converted(
        self, frame: av.VideoFrame, size: tuple[int, int], form: str, method: str
    ) -> av.VideoFrame:
        # Each thread keeps a converter for each form, as they are slow to set up.
        reformatter = vars(_thread).setdefault(form, VideoReformatter())
        width, height = size[::-1] if self._turns % 2 else size
        return reformatter.reformat(frame, width, height, form, interpolation=method, threads=1)

    def _upright(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        pixels, turns = frame.to_ndarray(), self._turns
        return np.ascontiguousarray(np.rot90(pixels, turns) if turns else pixels)
