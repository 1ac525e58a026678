"""What is needed to decode or to copy a stream's packets after its container has been closed."""

import io

import av

MOST_PIXELS = 8192 * 4320
DECODER_OPTIONS = {"max_pixels": str(MOST_PIXELS)}
# Browsers play these as they are.
COPIED = ("h264", "hevc")


class Codec:
    def __init__(self, source: av.VideoStream | str) -> None:
        self.template: av.VideoStream | None = None
        if isinstance(source, str):
            self.name, self._extradata, self._size = source, None, (0, 0)
            return
        context = source.codec_context
        self.name, self._extradata, self._size = (
            context.name,
            context.extradata,
            (context.width, context.height),
        )
        if self.name in COPIED:
            self.template = av.open(io.BytesIO(), "w", "mp4").add_stream_from_template(source, True)

    def decoder(self) -> av.VideoCodecContext:
        context = av.CodecContext.create(self.name, "r")
        assert isinstance(context, av.VideoCodecContext)
        context.options, context.thread_count, context.extradata = (
            DECODER_OPTIONS,
            1,
            self._extradata,
        )
        context.width, context.height = self._size
        return context
