"""Pictures that are decoded only when they are wanted.

Decoding is most of what a large picture costs. It can start afresh at a keyframe, so the frames
between the last one that is looked at and the next keyframe need never be decoded.
"""

import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import av
import av.error
import numpy as np

from penwatch.video.codec import LARGE_PIXELS, Codec

# The units that begin a picture which, like all after it, refers to none before it.
FRESH_UNITS = {"h264": "5", "hevc": "16-21"}
# FFmpeg's field orders: unknown and progressive. An interlaced frame may take two packets.
WHOLE_FRAMES = (0, 1)
MOST_WAITING = 300
# Leaving out the deblocking filter saves a sixth of the time, and shrinking to a third hides the
# blocks. But the error builds up from each keyframe, so they must come at least this often.
ROUGH_FROM_PX, LONGEST_ROUGH = 1920, 300


class Geometry(NamedTuple):
    width: int
    height: int
    rotation: int

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Geometry:
        return cls(frame.width, frame.height, frame.rotation)


def can_defer(stream: av.VideoStream) -> bool:
    """Whether it pays, and each packet is one frame, in the order shown, as cameras send them."""
    context = stream.cctx
    return (
        context.name in FRESH_UNITS
        and context.width * context.height >= LARGE_PIXELS
        and not context.has_b_frames
        and context.field_order in WHOLE_FRAMES
    )


def starts_afresh(stream: av.VideoStream, keyframe: av.Packet[Any]) -> bool:
    """Containers also call it a keyframe where a gradual refresh begins."""
    units = f"filter_units=pass_types={FRESH_UNITS[stream.cctx.name]}"
    try:
        return bool(av.BitStreamFilterContext(units, stream).filter(av.Packet(bytes(keyframe))))
    except av.error.FFmpegError:
        return False


def stamp_of(packet: av.Packet[Any]) -> float | None:
    unit = packet.time_base
    return None if packet.pts is None else packet.pts * unit.numerator / unit.denominator


class Deferred:
    """Any thread may ask for it. If it is decoded on the way to another, it is kept."""

    def __init__(self, group: _Group, place: int) -> None:
        self._place = place
        self._state: _Group | av.VideoFrame = group
        # Looking at a keyframe spares decoding the frames before it.
        self.is_shortcut = place == 0

    @property
    def geometry(self) -> Geometry:
        """Costs no more than decoding the keyframe."""
        state = self._reached(0)
        return state.geometry if isinstance(state, _Group) else Geometry.of(state)

    def is_readable(self) -> bool:
        return not isinstance(self._reached(self._place), _Group)

    def frame(self) -> av.VideoFrame:
        """Black if it cannot be decoded, so that its time counts as unknown."""
        if isinstance(state := self._reached(self._place), _Group):
            black = np.zeros((state.geometry.height, state.geometry.width), np.uint8)
            return av.VideoFrame.from_ndarray(black, "gray")
        return state

    def fill(self, frame: av.VideoFrame) -> None:
        """This lets go of the group, whose decoder is free once all have."""
        self._state = frame

    def _reached(self, place: int) -> _Group | av.VideoFrame:
        if isinstance(state := self._state, _Group):
            state.reach(place)
        return self._state


@dataclass
class Decoders:
    """How one stream is decoded.

    Each thread beyond the first holds a frame back, so that many more packets must have been added,
    or the stream closed, before a picture is asked for.
    """

    codec: Codec
    threads: int = 1
    # The pictures are sampled and shrunk, and several groups may be decoded side by side. This ends
    # when keyframes prove to be far apart.
    hasty: bool = False
    strict: bool = False  # nothing is given from a damaged frame up to the next keyframe
    on_damage: Callable[[int], object] = lambda _: None  # gets the packet's number
    on_decoding: Callable[[float], object] = lambda _: None  # gets a frame's processor time
    geometry: Geometry = Geometry(0, 0, 0)
    # A new decoder must first get memory for its frames, which takes as long as decoding ten.
    idle: deque[av.VideoCodecContext] = field(default_factory=deque)

    def take(self) -> av.VideoCodecContext:
        shrunk = max(self.geometry[:2]) >= ROUGH_FROM_PX
        try:
            decoder = self.idle.pop()
        except IndexError:
            return (
                self.codec.decoder(1, rough=shrunk)
                if self.hasty
                else self.codec.decoder(self.threads)
            )
        decoder.flush_buffers()
        return decoder

    def take_care(self) -> None:
        self.hasty, self.idle = False, deque()


class Deferrer:
    """Turns one stream's packets into pictures."""

    def __init__(self, stream: av.VideoStream, decoders: Decoders) -> None:
        self._stream, self._decoders = stream, decoders
        self._group: _Group | None = None
        decoders.geometry = Geometry(stream.cctx.width, stream.cctx.height, 0)

    def add(self, packet: av.Packet[Any], number: int = 0) -> Deferred | None:
        """None before the first keyframe. The packet's timestamps are overwritten."""
        if packet.is_keyframe and (not self._group or starts_afresh(self._stream, packet)):
            self.close()
            self._group = _Group(self._decoders, number)
        return self._group.add(packet) if self._group else None

    def close(self) -> None:
        if self._group:
            self._group.closed = True


class _Group:
    """The packets from one keyframe up to the next."""

    def __init__(self, decoders: Decoders, first_number: int) -> None:
        self.closed, self._spoilt, self.geometry = False, False, decoders.geometry
        self._decoders, self._first_number, self._lock = decoders, first_number, threading.Lock()
        self._waiting, self._added, self._reached = deque["av.Packet[Any]"](), 0, -1
        self._wanted = weakref.WeakValueDictionary[int, Deferred]()
        self._decoder: av.VideoCodecContext | None = None

    def add(self, packet: av.Packet[Any]) -> Deferred:
        packet.pts = packet.dts = place = self._added
        self._wanted[place] = picture = Deferred(self, place)
        self._waiting.append(packet)
        self._added += 1
        if place == LONGEST_ROUGH and self._decoders.hasty:
            self._decoders.take_care()
        # Some streams never start afresh, and their packets must not pile up.
        if len(self._waiting) > MOST_WAITING:
            self.reach(place - MOST_WAITING)
        return picture

    def reach(self, place: int) -> None:
        while self._reached < place:
            with self._lock:
                # Read first, as a last packet may be added and the group closed at any moment.
                closed = self.closed
                if self._reached >= place:
                    return
                if self._waiting:
                    self._decode(self._waiting.popleft())
                elif closed:
                    self._decode(None)
                    self._reached = self._added
                else:
                    return

    def _decode(self, packet: av.Packet[Any] | None) -> None:
        decoders, began_s = self._decoders, time.thread_time()
        if self._decoder is None:
            idle, self._decoder = decoders.idle, decoders.take()
            weakref.finalize(self, idle.append, self._decoder)
        try:
            frames = self._decoder.decode(packet)
        except av.error.FFmpegError:
            frames = []
            self._note_damage(packet.pts or 0 if packet else self._added - 1)
        decoders.on_decoding(time.thread_time() - began_s)
        for frame in frames:
            place = frame.pts or 0
            if frame.is_corrupt:
                self._note_damage(place)
            if self._reached < 0:
                self.geometry = decoders.geometry = Geometry.of(frame)
            if (picture := self._wanted.get(place)) and not self._spoilt:
                picture.fill(frame)
            self._reached = max(place, self._reached)

    def _note_damage(self, place: int) -> None:
        self._spoilt = self._decoders.strict
        self._decoders.on_damage(self._first_number + place)
