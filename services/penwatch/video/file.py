"""One video file, decoded with timestamps that only go forward."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import av
import av.error
import av.stream
from av.container import InputContainer

from penwatch.errors import PenwatchError
from penwatch.video.codec import MOST_PIXELS, Codec
from penwatch.video.cuts import Extent, ends_early

# Playlists and the like are left out: they can point FFmpeg at other files and at the network.
FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,dhav,h264,hevc,mjpeg"
FALLBACK_FPS, MOST_UNDECODED = 25, 64
CLOCK_RESET_S = 1.0


@dataclass(frozen=True)
class Decoded:
    time_s: float
    frame: av.VideoFrame
    packets: Sequence["av.Packet[Any]"]  # those read since the frame before


class VideoFile:
    """Once `frames` has ended, `end_s`, `cut_off` and `damaged_frames` say how it went."""

    def __init__(self, path: Path, name: str) -> None:
        self.name = name
        self._path = path
        self._container = _open(path, name)
        streams = [
            stream
            for stream in self._container.streams.video
            if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic
        ]
        if not streams:
            self._container.close()
            raise PenwatchError(f"{name} holds no video stream that can be decoded")
        self._stream = stream = max(streams, key=lambda s: s.width * s.height)
        if stream.width * stream.height > MOST_PIXELS:
            self._container.close()
            raise PenwatchError(f"{name} is {stream.width}x{stream.height}; the limit is 8192x4320")
        self.frame_s = float(1 / (stream.average_rate or stream.guessed_rate or FALLBACK_FPS))
        self.pixel_aspect = float(stream.sample_aspect_ratio or 1)
        self.created = self._container.metadata.get("creation_time")
        self.clock_s = (self._container.start_time or 0) / av.time_base
        self.duration_s = self._declared_duration_s()
        self.end_s, self.cut_off, self.damaged_frames = 0.0, False, 0
        self.codec, self._packets = Codec(stream), list["av.Packet[Any]"]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def frames(self) -> Iterator[Decoded]:
        """Times count from the first frame. A clock that steps back is carried on from there."""
        last_s, shift_s, step_s = None, 0.0, self.frame_s
        for frame in self._decode():
            if last_s is None:
                time_s, shift_s = 0.0, -(frame.time or 0)
            elif frame.pts is None:
                time_s = last_s + self.frame_s
            elif (time_s := frame.time + shift_s) <= last_s:
                if last_s - time_s > CLOCK_RESET_S:
                    shift_s += last_s + step_s - time_s
                time_s = last_s + step_s
            else:
                step_s = min(time_s - last_s, self.frame_s)
            last_s, self.end_s = time_s, time_s + self.frame_s
            packets, self._packets = self._packets, []
            yield Decoded(time_s, frame, packets)
        if last_s is None:
            raise PenwatchError(f"{self.name} holds no frame that can be decoded")

    def _decode(self) -> Iterator[av.VideoFrame]:
        stream = self._stream
        # Threads pay only for large pictures; on small ones they take time from the detector.
        stream.thread_type = "AUTO"
        stream.codec_context.thread_count = 0 if stream.width * stream.height > 1280 * 720 else 1
        read, last_damaged = Extent(), None
        try:
            for packet in self._container.demux():
                read.include(packet)
                if packet.stream is not stream:
                    continue
                read.frames += packet.size > 0
                self._packets = [*self._packets[-MOST_UNDECODED:], packet]
                try:
                    frames = stream.decode(packet)
                    damaged = packet.is_corrupt or any(frame.is_corrupt for frame in frames)
                except av.error.FFmpegError:
                    frames, damaged = [], True
                self.damaged_frames += damaged
                last_damaged = read.frames if damaged else last_damaged
                yield from frames
        except av.error.FFmpegError:
            self.cut_off = True
        ends_damaged = last_damaged is not None and read.frames - last_damaged < 2
        self.cut_off |= ends_damaged or ends_early(self._path, self._container, stream, read)
        self.damaged_frames -= ends_damaged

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
        return av.open(f"file:{path}", container_options=options, metadata_errors="replace")
    except av.error.FFmpegError as error:
        if head[4:8] == b"ftyp":
            reason = "is an MP4 without its index: it was cut off before that was written"
        else:
            reason = "is not a video in a format that Penwatch reads"
        raise PenwatchError(f"{name} {reason}") from error
