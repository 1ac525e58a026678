import runpy
from pathlib import Path

import cv2
import numpy as np
import torch

SCRIPT = Path(__file__).resolve().parents[2] / "benchmarks" / "gpu.py"


def test_its_batched_nms_keeps_the_boxes_that_opencv_keeps():
    benchmark, rng = runpy.run_path(SCRIPT), np.random.default_rng(0)
    corners, sides = rng.uniform(0, 100, (3, 2, 400)), rng.uniform(40, 60, (3, 2, 400))
    cells = np.concatenate([corners, corners + sides, rng.normal(size=(3, 1, 400))], axis=1)
    candidates, overlapping = benchmark["candidates"](torch.from_numpy(cells))
    for rows, kept in zip(candidates.numpy(), benchmark["survivors"](overlapping), strict=True):
        rectangles = np.c_[rows[:, :2], rows[:, 2:4] - rows[:, :2]]
        expected = sorted(cv2.dnn.NMSBoxes(rectangles, rows[:, 4], 0, benchmark["MERGE_IOU"]))
        assert 10 < len(expected) < 150
        assert np.flatnonzero(kept).tolist() == expected
