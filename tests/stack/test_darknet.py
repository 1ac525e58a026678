"""OpenCV 5 has no Darknet reader, so OpenCV 4 runs in an environment of its own."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from foreign_models import Darknet
from penwatch.inference.local import LocalModel
from support import penwatch

pytestmark = pytest.mark.stack
PYTHON = Path(__file__).resolve().parents[2] / ".stack/opencv4/bin/python"
READER = """
import sys, cv2, numpy
assert cv2.__version__.startswith("4.")
cfg, weights, picture, out = sys.argv[1:]
network = cv2.dnn.readNetFromDarknet(cfg, weights)
network.setInput(cv2.dnn.blobFromImage(numpy.load(picture), 1 / 255))
numpy.savez(out, *network.forward(network.getUnconnectedOutLayersNames()))
"""


@pytest.mark.parametrize(
    ("shape", "with_cfg"),
    [({}, False), ({"narrowing": 4, "size": (320, 192), "anchors": range(10, 190, 10)}, True)],
)
def test_imported_weights_give_what_opencv_4_gives(tmp_path, shape, with_cfg):
    cfg, (width, height) = tmp_path / "network.cfg", shape.get("size", (416, 416))
    weights = Darknet(3, **shape).write(tmp_path / "lambs.weights", cfg)
    (tmp_path / "obj.names").write_text("Eating\nLaying\nStanding\n")
    options = ["--names", tmp_path / "obj.names", *["--cfg", cfg] * with_cfg]
    penwatch("import", weights, "--out", tmp_path / "models", *options)
    pixels = np.random.default_rng(0).integers(0, 256, (height // 16, width // 16, 3), np.uint8)
    np.save(tmp_path / "picture.npy", pixels := pixels.repeat(16, 0).repeat(16, 1))
    ours = LocalModel(tmp_path / "models" / "lambs").infer(pixels[None])["animals"][0].T

    paths = [cfg, weights, tmp_path / "picture.npy", tmp_path / "rows.npz"]
    subprocess.run([PYTHON, "-c", READER, *paths], check=True, timeout=120)
    # OpenCV lists a cell's three anchors together, and zeroes class scores under 0.2.
    levels = np.load(paths[-1]).values()
    rows = np.concatenate([x.reshape(-1, 3, 8).swapaxes(0, 1).reshape(-1, 8) for x in levels])
    centres, sizes = rows[:, :2] * (width, height), rows[:, 2:4] * (width, height)
    best, runner_up = np.sort(rows[:, 5:], axis=1)[:, :0:-1].T
    assert best.std() > 0.03
    assert (ours[:, :2] + ours[:, 2:4]) / 2 == pytest.approx(centres, abs=0.1)
    assert ours[:, 2:4] - ours[:, :2] == pytest.approx(sizes, rel=5e-3, abs=0.01)
    assert ours[best > 0, 4] == pytest.approx(best[best > 0], abs=1e-3)
    clear = best > np.maximum(runner_up, 0.2) + 0.01
    assert clear.sum() > 100
    assert (ours[clear, 5:].argmax(1) == 2 - rows[clear, 5:].argmax(1)).all()
