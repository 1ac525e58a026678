"""What is needed to decode or to copy a stream's packets after its container has been closed."""

import io
from typing import cast

import av

MOST_PIXELS = 8192 * 4320
# From this size, decoding costs more than detecting.
LARGE_PIXELS = 1280 * 720
DECODER_OPTIONS = {"max_pixels": str(MOST_PIXELS)}
ROUGH = {"skip_loop_filter": "nokey"}
# Browsers play these as they are.
COPIED = ("h264", "hevc")


class Codec:
    def __init__(self, source: av.VideoStream | str) -> None:
        self.template: av.VideoStream | None = None
        if isinstance(source, str):
            self.name, self._extradata, self._size = source, None, (0, 0)
            return
        context = source.cctx
        self.name, self._extradata, self._size = (
            context.name,
            context.extradata,
            (context.width, context.height),
        )
        if self.name in COPIED:
            self.template = _copy_of(source)

    def decoder(self, threads: int = 1, *, rough: bool = False) -> av.VideoCodecContext:
        if self.template:
            # It also has what only the container says, such as the rotation.
            context = _copy_of(self.template).cctx
        else:
            context = cast(av.VideoCodecContext, av.CodecContext.create(self.name, "r"))
            context.extradata, (context.width, context.height) = self._extradata, self._size
        context.options = {**DECODER_OPTIONS, **(ROUGH if rough else {})}
        context.thread_type, context.thread_count = "AUTO", threads
        return context


def _copy_of(stream: av.VideoStream) -> av.VideoStream:
    return av.open(io.BytesIO(), "w", "mp4").add_stream_from_template(stream, True)
