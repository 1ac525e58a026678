"""Several files read as one recording, on one clock."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from penwatch.clock import clock
from penwatch.errors import PenwatchError
from penwatch.frames import LONGEST_HOLD_S
from penwatch.video.file import VideoFile
from penwatch.video.frame import SourceFrame


@dataclass(frozen=True)
class Segment:
    """A file and where it starts on the recording's clock; None means right after the last."""

    path: Path
    name: str
    offset_s: float | None = None


class Recording:
    """`notes` and the counters grow as `frames` is read."""

    def __init__(self, segments: Sequence[Segment], *, hasty: bool = False) -> None:
        self._segments, self._hasty = segments, hasty
        self._events: list[str | tuple[VideoFile, float]] = []
        self.frames_read = 0
        self.end_s = 0.0
        self.gaps_s = 0.0

    @property
    def notes(self) -> list[str]:
        """Damage shows only as frames are decoded, which can be after their file has been read."""
        return [
            note
            for event in self._events
            for note in ([event] if isinstance(event, str) else _faults(*event))
        ]

    @property
    def cut_off(self) -> bool:
        return any(event[0].cut_off for event in self._events if isinstance(event, tuple))

    def frames(self) -> Iterator[SourceFrame]:
        last_s, failure = -math.inf, None
        for segment in self._segments:
            offset_s = self.end_s if segment.offset_s is None else segment.offset_s
            overlap_s = 0.0
            try:
                with VideoFile(segment.path, segment.name, hasty=self._hasty) as file:
                    for read, decoded in enumerate(file.frames(), self.frames_read + 1):
                        time_s = offset_s + decoded.time_s
                        self.frames_read = read + file.skipped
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
                            decoded.picture,
                            file.codec,
                            decoded.packets,
                        )
            except PenwatchError as error:
                failure = error
                self._events.append(f"{error}, so it was left out.")
            else:
                self._events.append((file, overlap_s))
        if failure and not self.frames_read:
            raise failure

    def _note_gap(self, time_s: float) -> None:
        if time_s - self.end_s > LONGEST_HOLD_S:
            self.gaps_s += time_s - self.end_s
            self._events.append(f"There is no video from {clock(self.end_s)} to {clock(time_s)}.")


def _faults(file: VideoFile, overlap_s: float) -> Iterator[str]:
    if file.cut_off:
        yield f"{file.name} is cut off at {clock(file.end_s)}; results run up to the cut."
    if file.damaged_frames:
        yield f"{file.name} has {file.damaged_frames} damaged frames."
    if overlap_s > LONGEST_HOLD_S:
        yield (
            f"The first {clock(overlap_s)} of {file.name} overlap the file before, and were"
            " left out. Files from different cameras need a run each."
        )
