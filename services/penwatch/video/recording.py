"""Several files read as one recording, on one clock."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from penwatch.clock import clock
from penwatch.errors import PenwatchError
from penwatch.frames import LONGEST_HOLD_S
from penwatch.video.codec import Codec
from penwatch.video.file import VideoFile

_thread = threading.local()


@dataclass(frozen=True)
class Segment:
    """A file and where it starts on the recording's clock; None means right after the last."""

    path: Path
    name: str
    offset_s: float | None = None


@dataclass(frozen=True)
class SourceFrame:
    """A decoded frame that has not yet been converted, which costs more than decoding it."""

    index: int
    time_s: float
    duration_s: float
    pixel_aspect: float
    frame: av.VideoFrame
    codec: Codec
    packets: Sequence["av.Packet[Any]"] = ()  # those read since the frame before
    rotation: int | None = None  # in place of the frame's own

    @property
    def size(self) -> tuple[int, int]:
        """Width and height when upright."""
        frame = self.frame
        return (frame.height, frame.width) if self._turns % 2 else (frame.width, frame.height)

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
        return round((self.rotation or self.frame.rotation) / 90) % 4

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
        return self._upright(self._converted(self.frame, size, "gray", "AREA"))

    def _converted(
        self, frame: av.VideoFrame, size: tuple[int, int], form: str, method: str
    ) -> av.VideoFrame:
        # Each thread keeps a converter for each form, as they are slow to set up.
        reformatter = vars(_thread).setdefault(form, VideoReformatter())
        width, height = size[::-1] if self._turns % 2 else size
        return reformatter.reformat(frame, width, height, form, interpolation=method, threads=1)

    def _upright(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        return np.ascontiguousarray(np.rot90(frame.to_ndarray(), self._turns))


class Recording:
    """`notes` and the counters grow as `frames` is read."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments
        self.notes: list[str] = []
        self.cut_off = False
        self.frames_read = 0
        self.end_s = 0.0
        self.gaps_s = 0.0

    def frames(self) -> Iterator[SourceFrame]:
        last_s, failure = -np.inf, None
        for segment in self._segments:
            offset_s = self.end_s if segment.offset_s is None else segment.offset_s
            overlap_s = 0.0
            try:
                with VideoFile(segment.path, segment.name) as file:
                    for decoded in file.frames():
                        time_s = offset_s + decoded.time_s
                        self.frames_read += 1
                        if time_s <= last_s:
                            overlap_s = decoded.time_s
                            continue
                        self._note_gap(time_s)
                        last_s, self.end_s = time_s, time_s + file.frame_s
                        index = self.frames_read - 1
                        yield SourceFrame(
                            index,
                            time_s,
                            file.frame_s,
                            file.pixel_aspect,
                            decoded.frame,
                            file.codec,
                            decoded.packets,
                        )
            except PenwatchError as error:
                failure = error
                self.notes.append(f"{error}, so it was left out.")
            else:
                self._note_faults(file, overlap_s)
        if failure and not self.frames_read:
            raise failure

    def _note_gap(self, time_s: float) -> None:
        if time_s - self.end_s > LONGEST_HOLD_S:
            self.gaps_s += time_s - self.end_s
            self.notes.append(f"There is no video from {clock(self.end_s)} to {clock(time_s)}.")

    def _note_faults(self, file: VideoFile, overlap_s: float) -> None:
        if file.cut_off:
            self.cut_off = True
            self.notes.append(
                f"{file.name} is cut off at {clock(file.end_s)}; results run up to the cut."
            )
        if file.damaged_frames:
            self.notes.append(f"{file.name} has {file.damaged_frames} damaged frames.")
        if overlap_s > LONGEST_HOLD_S:
            self.notes.append(
                f"The first {clock(overlap_s)} of {file.name} overlap the file before, and were"
                " left out. Files from different cameras need a run each."
            )
