"""A JPEG or a PNG that came over the network, as a frame."""

import av
import av.error

from penwatch.errors import LimitError, PenwatchError
from penwatch.video.codec import Codec
from penwatch.video.frame import SourceFrame

LARGEST_BYTES, SHORTEST_SIDE_PX = 8 * 2**20, 32
JPEG, PNG = Codec("mjpeg"), Codec("png")


def decode_still(
    data: bytes, index: int = 0, time_s: float = 0, duration_s: float = 0
) -> SourceFrame:
    """One that claims too many pixels is refused before any memory is given to it."""
    if len(data) > LARGEST_BYTES:
        raise LimitError("a picture can have 8 MiB")
    codec, packet = PNG if data.startswith(b"\x89PNG") else JPEG, av.Packet(data)
    packet.is_keyframe = True
    decoder = codec.decoder()
    # Or else a picture that was cut off would be filled in with grey, and hide its animals.
    decoder.options = {**decoder.options, "err_detect": "explode"}
    try:
        frames = decoder.decode(packet)
    except av.error.FFmpegError:
        frames = []
    if not frames or min(frames[0].width, frames[0].height) < SHORTEST_SIDE_PX:
        raise PenwatchError("a picture must be a whole JPEG or PNG, from 32x32 to 8192x4320")
    return SourceFrame(index, time_s, duration_s, 1, frames[0], codec, [packet])
