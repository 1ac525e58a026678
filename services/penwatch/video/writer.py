"""Writing H.264 in MP4, as every browser and player reads it."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

TICKS_PER_S = 90_000


def write_video(
    path: Path, pictures: Iterable[tuple[float, NDArray[np.uint8]]], fps: float
) -> None:
    """`pictures` are (time in seconds, RGB), all of one size. An odd side loses its last pixel."""
    remaining = iter(pictures)
    first = next(remaining)
    height, width = (side // 2 * 2 for side in first[1].shape[:2])
    with av.open(
        f"file:{path}", "w", "mp4", container_options={"movflags": "faststart"}
    ) as container:
        options = {"preset": "superfast", "crf": "23", "g": str(round(4 * fps) + 1), "bf": "0"}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = width, height, "yuv420p"
        stream.cctx.time_base = Fraction(1, TICKS_PER_S)
        stream.cctx.thread_type = "FRAME"
        reformatter, ticks = VideoReformatter(), -1
        for time_s, pixels in chain([first], remaining):
            rgb = av.VideoFrame.from_numpy_buffer(
                np.ascontiguousarray(pixels[:height, :width]), "rgb24"
            )
            frame = reformatter.reformat(rgb, format="yuv420p", threads=1)
            ticks = max(ticks + 1, round(time_s * TICKS_PER_S))
            frame.pts, frame.time_base = ticks, stream.cctx.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
