"""Penwatch beside Ultralytics YOLO26n, in alternating runs on one video: `make bench`."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from penwatch.inference.engine import Engine
from penwatch.inference.model import DETECTOR
from penwatch.inference.repository import SHIPPED_MODELS, newest_version

HERE = Path(__file__).resolve().parent
PEER = [HERE.parent / ".peer" / "bin" / "python", HERE / "peer.py"]
PENWATCH = [sys.executable, "-m", "penwatch"]
EXPORTS = ("float", "int8")


def run(*command):
    # Neither side should be timed compiling its imports again and again.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, env=environment)


def compare(title, unit_s, rounds, ours, peers):
    contenders = {"Penwatch": ours} | peers
    times = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            started = time.perf_counter()
            work()
            times[name].append((time.perf_counter() - started) / unit_s)
    medians = {name: median(values) for name, values in times.items()}
    ratio = min(medians[name] for name in peers) / medians["Penwatch"]
    figures = ", ".join(f"{name} {value:.1f}" for name, value in medians.items())
    print(f"{title}: {figures}; {ratio:.2f} times as fast", flush=True)


def main(folder):
    video = folder / "video.mp4"
    run(*PENWATCH, "simulate", "--out", folder, "--seconds", 60, "--fps", 25, "--seed", 8)
    run(*PEER, "export", folder, video)
    models = {name: folder / f"{name}_openvino_model" for name in EXPORTS}

    def one_core(graph, picture, reduced_precision):
        return partial(
            Engine(graph, reduced_precision=reduced_precision, steady_shape=True).infer, picture
        )

    pixels = np.random.default_rng(0).integers(0, 255, (1, 480, 640, 3), np.uint8)
    planes = np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32) / 255
    ours = newest_version(SHIPPED_MODELS / DETECTOR) / "model.onnx"
    for title, reduced in (("the CPU's best precision", True), ("no bfloat16", False)):
        peers = {
            name: one_core(model / "yolo26n.xml", planes, reduced) for name, model in models.items()
        }
        compare(
            f"Detector alone, one core, {title}, ms",
            1e-3,
            100,
            one_core(ours, pixels, reduced),
            peers,
        )

    for title, stride, options in (
        ("every frame", 1, ["--every-frame"]),
        ("5 frames a second", 5, []),
    ):
        peers = {
            name: partial(run, *PEER, "track", model, video, stride)
            for name, model in models.items()
        }
        compare(
            f"Whole job, {title}, s",
            1,
            3,
            partial(run, *PENWATCH, "analyze", video, "--out", folder, *options),
            peers,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
