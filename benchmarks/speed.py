"""Penwatch beside Ultralytics YOLO26n, in alternating runs on the same videos: `make bench`."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from live import cameras_held

from penwatch.inference.engine import Engine
from penwatch.inference.model import DETECTOR, INT8_GRAPH
from penwatch.inference.repository import SHIPPED_MODELS, newest_version

HERE = Path(__file__).resolve().parent
# The videos and the peer's exports take minutes to make, and are kept here.
FOLDER = HERE.parent / "out" / "bench"
PEER = [HERE.parent / ".peer" / "bin" / "python", HERE / "peer.py"]
PENWATCH = [sys.executable, "-m", "penwatch"]
DECODE = """import av, sys
video = av.open(sys.argv[1])
video.streams.video[0].cctx.thread_type = "AUTO"
for _ in video.decode(video=0): pass"""
EXPORTS, VIDEO_S = ("float", "int8"), 60
# By the peer's stride. Short runs vary more.
ROUNDS = {1: 3, 5: 5}
SMALL, LARGE = "640x480", "2560x1440"
# What Penwatch scales each to, and so what the peer is exported for.
INPUT_SIZES = {SMALL: (480, 640), LARGE: (352, 640)}


def run(*command):
    # Neither side should be timed compiling its imports again and again.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, env=environment)


def video_of(size):
    folder = FOLDER / size
    if not (video := folder / "video.mp4").exists():
        options = ("--seconds", VIDEO_S, "--fps", 25, "--seed", 8, "--size", size)
        run(*PENWATCH, "simulate", "--out", folder, *options)
    return video


def exports_for(size):
    models = {name: FOLDER / size / f"{name}_openvino_model" for name in EXPORTS}
    if not all(model.exists() for model in models.values()):
        run(*PEER, "export", FOLDER / size, video_of(size), *INPUT_SIZES[size])
    return models


def medians_s(contenders, rounds):
    times = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            started = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - started)
    return {name: median(values) for name, values in times.items()}


def print_row(title, times_s, unit="s"):
    scale, ratio = 1000 if unit == "ms" else 1, min(map(times_s.get, EXPORTS)) / times_s["ours"]
    cells = [f"{scale * times_s[name]:.1f} {unit}" for name in ("ours", *EXPORTS)]
    print(f"| {title} | {' | '.join(cells)} | {ratio:.2f}× |", flush=True)


def whole_job(size, stride, *options, **others):
    video = video_of(size)
    ours = partial(run, *PENWATCH, "analyze", video, "--out", FOLDER / "report", *options)
    peers = {
        name: partial(run, *PEER, "track", model, video, stride, *INPUT_SIZES[size])
        for name, model in exports_for(size).items()
    }
    return medians_s({"ours": ours} | peers | others, ROUNDS[stride])


def detector_alone():
    def one_core(graph, picture, *, is_int8):
        # Beside INT8, bfloat16 only adds conversions.
        engine = Engine(graph, reduced_precision=not is_int8, steady_shape=True)
        return partial(engine.infer, picture)

    pixels = np.random.default_rng(0).integers(0, 255, (1, *INPUT_SIZES[SMALL], 3), np.uint8)
    planes = np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32) / 255
    version = newest_version(SHIPPED_MODELS / DETECTOR)
    contenders = {
        "ours": one_core(version / INT8_GRAPH, pixels, is_int8=True),
        "unquantised": one_core(version / "model.onnx", pixels, is_int8=False),
    }
    for name, model in exports_for(SMALL).items():
        contenders[name] = one_core(model / "yolo26n.xml", planes, is_int8=name == "int8")
    return medians_s(contenders, 100)


def main():
    for size in INPUT_SIZES:
        exports_for(size)
    print("| | Penwatch | YOLO26n, float | YOLO26n, INT8 | Against the faster |")
    print("|---|---|---|---|---|")
    print_row("`--every-frame`, 640×480", whole_job(SMALL, 1, "--every-frame"))
    print_row("Default, 640×480", small := whole_job(SMALL, 5))
    decoding = partial(run, sys.executable, "-c", DECODE, video_of(LARGE))
    print_row("Default, 1440p", large := whole_job(LARGE, 5, decoding=decoding))
    print(f"| … bare decoding | {large['decoding']:.1f} s | | | |")
    print_row("Detector alone, one core", alone := detector_alone(), "ms")
    print(f"| … in floating point | {1000 * alone['unquantised']:.1f} ms | | | |")
    implied = VIDEO_S / small["ours"]
    held = cameras_held(video_of(SMALL), implied)
    print(f"| Live cameras, of {implied:.0f} implied | {held}, or {held / implied:.0%} | | | |")


if __name__ == "__main__":
    main()
