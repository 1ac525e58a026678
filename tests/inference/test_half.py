"""The FP16 graphs against the FP32 ones. `pytest -s` prints the differences.

On a CPU, ONNX Runtime and OpenVINO quietly run FP16 graphs in FP32. ONNX's reference evaluator
does keep every tensor in its declared type, so it runs them, with three slow operators replaced.
"""

import os
from itertools import islice
from pathlib import Path

import av
import numpy as np
import onnxruntime
import pytest
import torch
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun
from scipy.optimize import linear_sum_assignment
from torch.nn import functional

from penwatch.boxes import overlap
from penwatch.inference.repository import SHIPPED_MODELS, newest_version, read_manifest
from penwatch.ingest.detector import Detector
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.video.pictures import scaled

SURE, FAINT = 0.5, 0.45


def wide(*arrays):
    return [None if each is None else torch.from_numpy(each.astype(np.float32)) for each in arrays]


class Conv(OpRun):
    """As on tensor cores: the sums are in FP32, and the result is rounded."""

    def _run(self, x, weights, bias=None, *, strides, pads, group, **_):
        assert x.dtype == weights.dtype == np.float16
        result = functional.conv2d(*wide(x, weights, bias), strides, pads[:2], groups=int(group))
        return (result.half().numpy(),)


class MaxPool(OpRun):
    def _run(self, x, *, kernel_shape, strides, pads, **_):
        return (
            functional.max_pool2d(*wide(x), kernel_shape, strides, pads[:2])
            .numpy()
            .astype(x.dtype),
        )


class Resize(OpRun):
    def _run(self, x, _roi, scales, **_):
        return (x.repeat(int(scales[2]), 2).repeat(int(scales[3]), 3),)


class Graph:
    def __init__(self, model, runner, **options):
        self.manifest = read_manifest(version := newest_version(model))
        self._runner = runner(str(version / "model.onnx"), **options)

    def infer(self, batch):
        names = list(self.manifest.outputs)
        with np.errstate(over="ignore"):
            return dict(zip(names, self._runner.run(names, {"pictures": batch}), strict=True))


def compare(exported, name, pictures):
    """Each detector's sure boxes must be among the other's. Gives how many there were."""
    full = Detector(Graph(SHIPPED_MODELS / name, onnxruntime.InferenceSession))
    half = Detector(
        Graph(exported("tensorrt") / name, ReferenceEvaluator, new_ops=[Conv, MaxPool, Resize])
    )
    rows = []
    for pixels in pictures:
        pixels = scaled(pixels, size := full.input_size(*pixels.shape[1::-1]))
        a, b = (detector.detect(pixels, size, FAINT) for detector in (full, half))
        overlaps = overlap(a.boxes, b.boxes)
        pairs = [
            (i, j)
            for i, j in zip(*linear_sum_assignment(-overlaps), strict=True)
            if overlaps[i, j] > 0.7
        ]
        for side, found in enumerate((a, b)):
            assert set(np.flatnonzero(found.scores >= SURE)) <= {pair[side] for pair in pairs}
        rows += [
            [
                np.abs(x[i] - y[j]).max()
                for x, y in ((a.boxes, b.boxes), (a.scores, b.scores), (a.activities, b.activities))
            ]
            for i, j in pairs
            if a.scores[i] >= SURE
        ]
    median, high, most = np.percentile(rows, [50, 95, 100], axis=0)
    print(f"\n{name}, {len(rows)} animals; box px, score, activity: {median=}, {high=}, {most=}")
    assert (median > 0).any()
    assert (high < (0.5, 0.005, 0.005)).all()
    assert most[1] < 0.02
    return len(rows)


@pytest.mark.parametrize("name", ["ghost_yolo", "yolov4"])
def test_fp16_finds_the_same_animals_in_a_simulated_pen(exported, name):
    assert compare(exported, name, [Renderer(live(Scenario(seconds=1))).shot(0).pixels]) >= 5


@pytest.mark.real
@pytest.mark.parametrize("name", ["ghost_yolo", "yolov4"])
def test_fp16_finds_the_same_animals_in_real_footage(exported, name):
    pictures = []
    for clip in ("crowded_pen", "flock_passing", "hillside_flock_panning", "two_sheep_lie_down"):
        with av.open(Path(os.environ["PENWATCH_CLIPS"]) / f"{clip}.mp4") as video:
            frames = islice(video.decode(video=0), 0, 150, 50)
            pictures += [frame.to_ndarray(format="rgb24") for frame in frames]
    assert compare(exported, name, pictures) >= 15
