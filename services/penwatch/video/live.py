"""A live stream's frames, on our clock and never far behind it."""

import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any

import av
import av.error
from av.container import InputContainer

from penwatch.errors import UnavailableError
from penwatch.video.codec import DECODER_OPTIONS, Codec
from penwatch.video.deferred import Decoders, Deferred, Deferrer, can_defer, stamp_of, starts_afresh
from penwatch.video.frame import SourceFrame

MOST_LAG_S, CATCH_UP_S = 2, 1
# Some cameras send a keyframe only once a minute.
LONGEST_WITHOUT_FRAME_S = 90
USUAL_FRAME_S, SHORTEST_JPEG_S = 0.2, 0.09
# Only decoding tells whether a stream reorders its frames.
PROVING_FRAMES = 20


class Anchor:
    """A camera's timestamps give the spacing of its frames, and our clock gives their place.

    No frame is later than its arrival. When they fall behind, some are skipped. If that does not
    help, the camera's clock has jumped or drifted: it is anchored again, which leaves a gap.
    """

    def __init__(self) -> None:
        self.offset_s: float | None = None
        self._behind_since_s: float | None = None

    def keeps_up(self, stamp_s: float, now_s: float) -> bool:
        if self.offset_s is None or stamp_s + self.offset_s > now_s:
            self.offset_s = now_s - stamp_s
        # Just under the limit is not caught up: jitter would cross it again and again.
        allowed_s = MOST_LAG_S if self._behind_since_s is None else MOST_LAG_S / 2
        if now_s - stamp_s - self.offset_s <= allowed_s:
            self._behind_since_s = None
        elif self._behind_since_s is None:
            self._behind_since_s = now_s
        elif now_s - self._behind_since_s > CATCH_UP_S:
            self.offset_s, self._behind_since_s = now_s - stamp_s, None
        return self._behind_since_s is None


def live_frames(
    container: InputContainer,
    now: Callable[[], float],
    on_lag: Callable[[float], object],
    on_decoding: Callable[[float], object],
) -> Iterator[SourceFrame]:
    """After any loss it waits for a keyframe.

    `on_lag` hears of time skipped to keep up, and `on_decoding` of each frame's processor time.
    """
    stream = next((each for each in container.streams.video if each.cctx), None)
    if stream is None:
        raise UnavailableError("it sends no video that can be decoded")
    stream.cctx.options, stream.cctx.thread_count = {**DECODER_OPTIONS}, 1
    codec, anchor, numbers = Codec(stream), Anchor(), itertools.count()
    stamped, aspect = container.format.name == "rtsp", float(stream.sample_aspect_ratio or 1)
    last_s, whole, lagged, packets = now(), False, False, list["av.Packet[Any]"]()
    decoder = _Decoder(stream, codec, on_decoding)
    for packet in container.demux(stream):
        now_s, stamp = now(), packet.dts if packet.dts is not None else packet.pts
        if now_s - last_s > LONGEST_WITHOUT_FRAME_S:
            raise UnavailableError("it sends data, but no picture that can be decoded")
        if not stamped and now_s - last_s < SHORTEST_JPEG_S:
            continue
        if (
            stamped
            and stamp is not None
            and not anchor.keeps_up(float(stamp * packet.time_base), now_s)
        ):
            whole, lagged = False, True
        elif whole := (whole or packet.is_keyframe) and not packet.is_corrupt:
            packets.append(packet)
            pictures = decoder.pictures(packet)
            whole = pictures is not None
            for stamp_s, picture in pictures or ():
                time_s = now_s
                if stamped and stamp_s is not None and anchor.offset_s is not None:
                    time_s = min(stamp_s + anchor.offset_s, now_s + 1)
                if time_s > last_s:
                    if lagged:
                        on_lag(time_s - last_s)
                    duration_s = min(time_s - last_s, USUAL_FRAME_S)
                    yield SourceFrame(
                        next(numbers), time_s, duration_s, aspect, picture, codec, packets
                    )
                    last_s, lagged, packets = time_s, False, []
    raise UnavailableError("it closed the stream")


class _Decoder:
    """Decodes each packet at once, until the stream has shown that its pictures can be deferred."""

    def __init__(
        self, stream: av.VideoStream, codec: Codec, on_decoding: Callable[[float], object]
    ) -> None:
        self._stream, self._codec, self._on_decoding = stream, codec, on_decoding
        self._decoded = 0
        self._deferrer: Deferrer | None = None

    def pictures(
        self, packet: av.Packet[Any]
    ) -> list[tuple[float | None, av.VideoFrame | Deferred]] | None:
        """Each with its timestamp. None when the packet proved to be damaged."""
        stream = self._stream
        proven = self._decoded >= PROVING_FRAMES and packet.is_keyframe and not self._deferrer
        if proven and can_defer(stream) and starts_afresh(stream, packet):
            decoders = Decoders(self._codec, hasty=True, strict=True, on_decoding=self._on_decoding)
            self._deferrer = Deferrer(stream, decoders)
        if self._deferrer:
            stamp_s = stamp_of(packet)
            return [(stamp_s, picture)] if (picture := self._deferrer.add(packet)) else []
        began_s = time.thread_time()
        try:
            frames = stream.decode(packet)
        except av.error.FFmpegError:
            return None
        self._on_decoding(time.thread_time() - began_s)
        self._decoded += len(frames)
        if any(frame.is_corrupt for frame in frames):
            return None
        return [(frame.time, frame) for frame in frames]
