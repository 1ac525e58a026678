"""Builders that several test modules share."""

import csv
import json
import os
import subprocess
import sys
from fractions import Fraction

import av
import numpy as np

from penwatch.activity import STANDING
from penwatch.frames import Frame


def penwatch(*arguments, check=True, token="", server="", given=None):
    command = [sys.executable, "-m", "penwatch", *map(str, arguments)]
    environment = os.environ | {"PENWATCH_TOKEN": token, "PENWATCH_SERVER": server}
    result = subprocess.run(
        command, input=given, capture_output=True, text=True, timeout=300, env=environment
    )
    assert not (check and result.returncode), result.stderr
    return result


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def read_summary(folder):
    return json.loads((folder / "summary.json").read_text())


def comparable_outputs(folder):
    """Everything that an analysis wrote, less the timings."""
    tracks = [row | {"inference_ms": ""} for row in read_csv(folder / "tracks.csv")]
    return tracks, read_csv(folder / "episodes.csv"), read_summary(folder)


def frame_of(time_s, places, activities=STANDING, *, fps=5, score=0.9, ids=None, **more):
    """Animals of 100 by 40 pixels centred on `places`. With `ids`, the frame is a tracked one."""
    places = np.reshape(places, (-1, 2)).astype(float)
    count = len(places)
    if ids is not None:
        more = {
            "track_ids": np.array(ids, int),
            "moved_px": np.zeros(count),
            "identity_confidences": np.ones(count),
        } | more
    return Frame(
        round(time_s * fps),
        time_s,
        time_s,
        round(time_s + 1 / fps, 9),
        np.c_[places - (50, 20), places + (50, 20)],
        np.broadcast_to(score, count).astype(float),
        np.eye(3)[np.broadcast_to(activities, count)],
        **more,
    )


def encode(
    path,
    pictures,
    times_s,
    codec="libx264",
    container=None,
    *,
    pix_fmt="yuv420p",
    fps=10,
    rotation=0,
    options=None,
    metadata=None,
    tuning=None,
):
    """Write RGB pictures as a camera might."""
    codec_options = {
        "libx264": {"preset": "veryfast", "g": "10"},
        "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:keyint=10"},
    }.get(codec, {"qmax": "6"})
    with av.open(f"file:{path}", "w", container, container_options=options or {}) as output:
        output.metadata.update(metadata or {})
        stream = output.add_stream(codec, fps, codec_options | (tuning or {}))
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.pix_fmt = pix_fmt
        tick = Fraction(1, fps if output.format.name == "avi" else 1000)
        stream.cctx.time_base = tick
        if rotation:
            stream.set_display_rotation(rotation)
        for pixels, time_s in zip(pictures, times_s, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = round(time_s / tick), tick
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def noise_video(path, seconds=2, start_s=0, **how):
    pictures = np.random.default_rng(0).integers(0, 255, (10 * seconds, 48, 64, 3), np.uint8)
    return encode(path, pictures, start_s + np.arange(len(pictures)) / 10, **how)
