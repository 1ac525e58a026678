"""Telling a file that was cut off from a short one. FFmpeg reports both as a plain end of file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

SLACK_S, SLACK_BYTES = 0.25, 32
TS_PACKET_BYTES = (188, 192, 204)
PS_END, PS_LONGEST_PACKET_BYTES = b"\x00\x00\x01\xb9", 65_541
_PS_PACKET = re.compile(b"(?=\x00\x00\x01[\xbb-\xff](..))", re.DOTALL)


@dataclass
class Extent:
    """How far reading got: video frames, and the time and position of any stream's last packet."""

    frames: int = 0
    time_s: float = 0.0
    byte: int = 0

    def include(self, packet: av.Packet[Any]) -> None:
        if packet.pts is not None:
            unit = packet.time_base
            end = (packet.pts + (packet.duration or 0)) * unit.numerator / unit.denominator
            self.time_s = max(self.time_s, end)
        self.byte = max(self.byte, (packet.pos or 0) + packet.size)


def ends_early(path: Path, container: InputContainer, stream: av.VideoStream, read: Extent) -> bool:
    """Whether there is less than the container promised, in the way that each kind promises."""
    size = path.stat().st_size
    slack_s = SLACK_S + 1 / (stream.average_rate or 1)
    short = read.time_s < (container.duration or 0) / av.time_base - slack_s
    with path.open("rb") as file:
        head = file.read(8)
        file.seek(max(size - PS_LONGEST_PACKET_BYTES, 0))
        tail = file.read()
    match container.format.name.partition(",")[0]:
        case "mov":
            return read.frames < stream.frames and short
        case "matroska" | "flv":
            # A recorder that lost power never wrote a duration, but left part of a block.
            return short if container.duration else size - read.byte > SLACK_BYTES
        case "avi":
            return size < int.from_bytes(head[4:], "little") < 2**32 - 1
        case "mpegts":
            return all(size % packet_bytes for packet_bytes in TS_PACKET_BYTES)
        case "mpeg":
            ends = (m.start() + 6 + int.from_bytes(m[1]) for m in _PS_PACKET.finditer(tail))
            return not tail.endswith(PS_END) and len(tail) not in ends
    return False
