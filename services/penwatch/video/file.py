"""One video file, decoded with timestamps that only go forward."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from pathlib import Path
from typing import Any, Self

import av
import av.error
import av.stream
from av.container import InputContainer

from penwatch.errors import PenwatchError
from penwatch.inference.model import PARALLEL_CALLS
from penwatch.video.codec import LARGE_PIXELS, MOST_PIXELS, Codec
from penwatch.video.cuts import Extent, ends_early
from penwatch.video.deferred import Decoders, Deferred, Deferrer, can_defer, stamp_of

# Playlists and the like are left out: they can point FFmpeg at other files and at the network.
FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,dhav,h264,hevc,mjpeg"
FALLBACK_FPS, SKIPPING_FPS, MOST_UNDECODED = 25, 23, 64
CLOCK_RESET_S = 1.0
_Stamped = tuple[float | None, av.VideoFrame | Deferred, list["av.Packet[Any]"]]


@dataclass(frozen=True)
class Decoded:
    time_s: float
    picture: av.VideoFrame | Deferred
    packets: Sequence[av.Packet[Any]]  # those read since the frame before


class VideoFile:
    """Once `frames` has ended, `end_s`, `cut_off` and `damaged_frames` say how it went.

    Being `hasty` suits one who samples and shrinks the frames: large ones that no other depends on
    are left out and counted in `skipped`, or else they are decoded less exactly.
    """

    def __init__(self, path: Path, name: str, *, hasty: bool = False) -> None:
        self.name, self._path, self._hasty = name, path, hasty
        self._container = _open(path, name)
        streams = [
            stream
            for stream in self._container.streams.video
            if stream.cctx and not stream.disposition & av.stream.Disposition.attached_pic
        ]
        if not streams:
            self._container.close()
            raise PenwatchError(f"{name} holds no video stream that can be decoded")
        self._stream = stream = max(streams, key=lambda s: s.cctx.width * s.cctx.height)
        width, height = stream.cctx.width, stream.cctx.height
        if width * height > MOST_PIXELS:
            self._container.close()
            raise PenwatchError(f"{name} is {width}x{height}; the limit is 8192x4320")
        self.frame_s = float(1 / (stream.average_rate or stream.guessed_rate or FALLBACK_FPS))
        self.pixel_aspect = float(stream.sample_aspect_ratio or 1)
        self.created = self._container.metadata.get("creation_time")
        self.clock_s = (self._container.start_time or 0) / av.time_base
        self.duration_s = self._declared_duration_s()
        self.end_s, self.skipped, self.codec = 0.0, 0, Codec(stream)
        self._read, self._damaged, self._ends_early = Extent(), set[int](), False
        self._is_large = width * height >= LARGE_PIXELS
        # Threads pay only for large pictures; on small ones they take time from the detector.
        self._threads = PARALLEL_CALLS if self._is_large else 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @property
    def damaged_frames(self) -> int:
        """Of those that have been decoded."""
        return len(self._damaged) - self._ends_damaged

    @property
    def cut_off(self) -> bool:
        return self._ends_early or self._ends_damaged

    @property
    def _ends_damaged(self) -> bool:
        return bool(self._damaged & {self._read.frames - 1, self._read.frames})

    def frames(self) -> Iterator[Decoded]:
        """Times count from the first frame. A clock that steps back is carried on from there."""
        last_s, shift_s, step_s = None, 0.0, self.frame_s
        stamped = self._deferred() if can_defer(self._stream) else self._decoded()
        for stamp_s, picture, packets in stamped:
            if last_s is None:
                if isinstance(picture, Deferred) and not picture.is_readable():
                    continue
                time_s, shift_s = 0.0, -(stamp_s or 0)
            elif stamp_s is None:
                time_s = last_s + self.frame_s
            elif (time_s := stamp_s + shift_s) <= last_s:
                if last_s - time_s > CLOCK_RESET_S:
                    shift_s += last_s + step_s - time_s
                time_s = last_s + step_s
            else:
                step_s = min(time_s - last_s, self.frame_s)
            last_s, self.end_s = time_s, time_s + self.frame_s
            yield Decoded(time_s, picture, packets)
        if last_s is None:
            raise PenwatchError(f"{self.name} holds no frame that can be decoded")

    def _decoded(self) -> Iterator[_Stamped]:
        stream, packets = self._stream, list["av.Packet[Any]"]()
        stream.cctx.thread_type, stream.cctx.thread_count = "AUTO", self._threads
        due = list[int]()
        if skipping := self._can_skip():
            stream.cctx.skip_frame = "NONREF"
        for packet in self._packets():
            packets = [*packets[-MOST_UNDECODED:], packet]
            if skipping and packet.pts is not None and not packet.is_discard:
                heappush(due, packet.pts)
            try:
                frames = stream.decode(packet)
            except av.error.FFmpegError:
                self._damaged.add(self._read.frames)
                continue
            for frame in frames:
                if frame.is_corrupt:
                    self._damaged.add(self._read.frames)
                while due and frame.pts is not None and due[0] <= frame.pts:
                    self.skipped += heappop(due) < frame.pts
                yield frame.time, frame, packets
                packets = []

    def _can_skip(self) -> bool:
        """Enough frames must be left, and those left out are counted by their timestamps."""
        stamped = self._container.format.name.partition(",")[0] in ("mov", "matroska")
        return self._hasty and self._is_large and stamped and self.frame_s <= 1 / SKIPPING_FPS

    def _deferred(self) -> Iterator[_Stamped]:
        decoders = Decoders(self.codec, self._threads, self._hasty, on_damage=self._damaged.add)
        deferrer = Deferrer(self._stream, decoders)
        held = deque[_Stamped]()
        for packet in filter(lambda packet: packet.size, self._packets()):
            stamp_s = stamp_of(packet)
            if (picture := deferrer.add(packet, self._read.frames)) and not packet.is_discard:
                held.append((stamp_s, picture, [packet]))
            if len(held) > self._threads:
                yield held.popleft()
        deferrer.close()
        yield from held

    def _packets(self) -> Iterator[av.Packet[Any]]:
        read = self._read
        try:
            for packet in self._container.demux():
                read.include(packet)
                if packet.stream is self._stream:
                    read.frames += packet.size > 0
                    if packet.is_corrupt:
                        self._damaged.add(read.frames)
                    yield packet
        except av.error.FFmpegError:
            self._ends_early = True
        self._ends_early |= ends_early(self._path, self._container, self._stream, read)

    def _declared_duration_s(self) -> float:
        stream = self._stream
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        return (self._container.duration or 0) / av.time_base


def _open(path: Path, name: str) -> InputContainer:
    if not path.is_file():
        raise PenwatchError(f"{name} does not exist, or is not a file")
    with path.open("rb") as file:
        head = file.read(12)
    if not head:
        raise PenwatchError(f"{name} is empty")
    options = {"protocol_whitelist": "file", "format_whitelist": FORMATS}
    try:
        return av.open(f"file:{path}", container_options=options)
    except av.error.FFmpegError as error:
        if head[4:8] == b"ftyp":
            reason = "is an MP4 without its index: it was cut off before that was written"
        else:
            reason = "is not a video in a format that Penwatch reads"
        raise PenwatchError(f"{name} {reason}") from error
