"""A camera's last minute as the packets that it sent, from which clips and snapshots are cut."""

import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile
from pathlib import Path

import av
import av.error
import numpy as np

from penwatch.errors import PenwatchError
from penwatch.video.codec import Codec
from penwatch.video.frame import SourceFrame
from penwatch.video.writer import TICKS_PER_S, write_video

HELD_S, MOST_BYTES = 60, 40 * 2**20
ENCODED_SIDE_PX, USUAL_FPS = 1280, 10


@dataclass(frozen=True)
class _Shape:
    codec: Codec
    width: int
    height: int
    rotation: int
    pixel_aspect: float


@dataclass(frozen=True)
class _Packet:
    time_s: float
    data: bytes
    keyframe: bool
    shape: _Shape


class Reel:
    """One thread may add to it while others cut."""

    def __init__(self) -> None:
        self._packets, self._bytes, self._lock = deque[_Packet](), 0, threading.Lock()
        self.newest_s = 0.0

    def tapped(self, frames: Iterable[SourceFrame]) -> Iterator[SourceFrame]:
        for source in frames:
            shape = _Shape(source.codec, *source.geometry, source.pixel_aspect)
            # Deferred frames are never reordered.
            pts = source.picture.pts if isinstance(source.picture, av.VideoFrame) else None
            with self._lock:
                for packet in filter(lambda packet: packet.size, source.packets):
                    timed = packet.pts is not None and pts is not None and packet.time_base
                    ahead_s = float((packet.pts - pts) * packet.time_base) if timed else 0  # type: ignore[operator]
                    time_s = source.time_s + (ahead_s if abs(ahead_s) < 5 else 0)
                    self._packets.append(_Packet(time_s, bytes(packet), packet.is_keyframe, shape))
                    self._bytes += packet.size
                while self._packets and (
                    self._bytes > MOST_BYTES or self._packets[0].time_s < source.time_s - HELD_S
                ):
                    self._bytes -= len(self._packets.popleft().data)
                self.newest_s = source.time_s
            yield source

    def frame_at(self, time_s: float) -> SourceFrame | None:
        frames = _decoded(self._cut(time_s, time_s + 0.3))
        nearest = min(frames, key=lambda frame: abs(frame.time_s - time_s), default=None)
        return nearest if nearest and abs(nearest.time_s - time_s) < 1 else None

    def clip(self, start_s: float, end_s: float) -> tuple[float, bytes]:
        """The time of its first keyframe, and an MP4. Only MJPEG and the like are encoded."""
        if not (packets := self._cut(start_s, end_s)):
            raise PenwatchError("the video of that time is no longer held")
        first_s = packets[0].time_s
        try:
            with tempfile.TemporaryDirectory(prefix="penwatch-") as folder:
                path = Path(folder) / "clip.mp4"
                if packets[0].shape.codec.template:
                    _copy(packets, path)
                else:
                    pictures = (
                        (f.time_s - first_s, f.fitted(ENCODED_SIDE_PX)) for f in _decoded(packets)
                    )
                    write_video(path, pictures, USUAL_FPS)
                return first_s, path.read_bytes()
        except (av.error.FFmpegError, OSError, StopIteration) as error:
            raise PenwatchError("the clip could not be written at ingest") from error

    def _cut(self, start_s: float, end_s: float) -> list[_Packet]:
        with self._lock:
            packets = list(self._packets)
        keys = [
            at for at, packet in enumerate(packets) if packet.keyframe and packet.time_s < end_s
        ]
        if not keys or packets[-1].time_s < start_s - 1:
            return []
        first = max((at for at in keys if packets[at].time_s <= start_s + 1e-3), default=keys[0])
        shape = packets[first].shape
        return list(takewhile(lambda p: p.time_s < end_s and p.shape == shape, packets[first:]))


def _decoded(packets: Sequence[_Packet]) -> Iterator[SourceFrame]:
    if not packets:
        return
    shape = packets[0].shape
    decoder = shape.codec.decoder()
    for index in [*range(len(packets)), None]:
        packet = None
        if index is not None:
            packet = av.Packet(packets[index].data)
            packet.pts = index
        with suppress(av.error.FFmpegError):
            for frame in decoder.decode(packet):
                time_s = packets[frame.pts or 0].time_s
                yield SourceFrame(
                    0, time_s, 0, shape.pixel_aspect, frame, shape.codec, (), shape.rotation
                )


def _copy(packets: Sequence[_Packet], path: Path) -> None:
    """Cameras' own timestamps can be missing or repeat, so they are made anew from our times."""
    shape, count = packets[0].shape, np.arange(len(packets))
    ticks = np.rint([TICKS_PER_S * (packet.time_s - packets[0].time_s) for packet in packets])
    order = ticks.argsort(kind="stable")
    rising = np.maximum.accumulate(ticks[order] - count).astype(int) + count
    shown = rising[order.argsort()]
    decoded = rising - (rising - shown).max()
    assert shape.codec.template
    with av.open(f"file:{path}", "w", "mp4", container_options={"movflags": "faststart"}) as output:
        stream = output.add_stream_from_template(shape.codec.template, True)
        stream.cctx.width, stream.cctx.height = shape.width, shape.height
        stream.time_base = Fraction(1, TICKS_PER_S)
        if shape.codec.name == "hevc":
            # Apple's players take no other.
            stream.cctx.codec_tag = "hvc1"
        for held, pts, dts in zip(packets, shown.tolist(), decoded.tolist(), strict=True):
            packet = av.Packet(held.data)
            packet.pts, packet.dts, packet.time_base = pts, dts, Fraction(1, TICKS_PER_S)
            packet.is_keyframe, packet.stream = held.keyframe, stream
            output.mux(packet)
