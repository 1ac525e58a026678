"""A live stream's frames, on our clock and never far behind it."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import av
import av.error
from av.container import InputContainer

from penwatch.errors import UnavailableError
from penwatch.video.codec import DECODER_OPTIONS, Codec
from penwatch.video.recording import SourceFrame

MOST_LAG_S, CATCH_UP_S = 2, 1
# Some cameras send a keyframe only once a minute.
LONGEST_WITHOUT_FRAME_S = 90
USUAL_FRAME_S, SHORTEST_JPEG_S = 0.2, 0.09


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
        if now_s - stamp_s - self.offset_s <= MOST_LAG_S:
            self._behind_since_s = None
        elif self._behind_since_s is None:
            self._behind_since_s = now_s
        elif now_s - self._behind_since_s > CATCH_UP_S:
            self.offset_s, self._behind_since_s = now_s - stamp_s, None
        return self._behind_since_s is None


def live_frames(
    container: InputContainer, now: Callable[[], float], on_lag: Callable[[float], object]
) -> Iterator[SourceFrame]:
    """After any loss it waits for a keyframe. `on_lag` hears of time skipped to keep up."""
    stream = next((each for each in container.streams.video if each.codec_context), None)
    if stream is None:
        raise UnavailableError("it sends no video that can be decoded")
    stream.codec_context.options, stream.codec_context.thread_count = DECODER_OPTIONS, 1
    codec, anchor, numbers = Codec(stream), Anchor(), itertools.count()
    stamped, aspect = container.format.name == "rtsp", float(stream.sample_aspect_ratio or 1)
    last_s, whole, lagged, packets = now(), False, False, list["av.Packet[Any]"]()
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
            try:
                frames = stream.decode(packet)
            except av.error.FFmpegError:
                frames, whole = [], False
            for frame in frames:
                timed = stamped and frame.pts is not None and anchor.offset_s is not None
                time_s = min(frame.time + (anchor.offset_s or 0), now_s + 1) if timed else now_s
                whole &= not frame.is_corrupt
                if whole and time_s > last_s:
                    if lagged:
                        on_lag(time_s - last_s)
                    duration_s = min(time_s - last_s, USUAL_FRAME_S)
                    yield SourceFrame(
                        next(numbers), time_s, duration_s, aspect, frame, codec, packets
                    )
                    last_s, lagged, packets = time_s, False, []
    raise UnavailableError("it closed the stream")
