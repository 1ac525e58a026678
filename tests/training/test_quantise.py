import platform

import numpy as np
import onnx
import pytest
import torch
from torch import nn

from penwatch.inference.engine import Engine
from penwatch.inference.local import LocalModel
from penwatch.inference.repository import SHIPPED_MODELS, newest_version
from penwatch.training.export import to_onnx
from penwatch.training.quantise import quantised


def answers(graph, batch, folder):
    onnx.save(graph, folder / "graph.onnx")
    return Engine(folder / "graph.onnx", reduced_precision=False, steady_shape=True).infer(batch)


@pytest.mark.parametrize("seed", range(4))
def test_bright_inputs_neither_overflow_nor_shift_the_answers(seed, tmp_path):
    torch.manual_seed(seed)
    network = nn.Sequential(
        nn.Conv2d(16, 32, 3, bias=seed % 2),
        nn.LeakyReLU(0.5),
        nn.Conv2d(32, 32, 3, groups=32),
        nn.Conv2d(32, 8, 1),
    )
    batches = np.random.default_rng(seed).integers(200, 256, (9, 1, 16, 24, 24)).astype(np.float32)
    graph = to_onnx(network, torch.from_numpy(batches[0]), {"x": [16, -1, -1], "y": [8, -1, -1]})
    rounded = quantised(graph, batches[1:])
    onnx.checker.check_model(rounded, full_check=True)
    assert [node.op_type for node in rounded.graph.node].count("QuantizeLinear") == 2
    exact, got = (answers(each, batches[0], tmp_path)["y"] for each in (graph, rounded))
    assert np.abs(got - exact).max() < 0.05 * np.abs(exact).max()
    assert np.abs((got - exact).mean((2, 3))).max() < 0.002 * np.abs(exact).max()


def test_the_shipped_int8_graph_holds_the_shipped_weights_and_is_the_one_that_runs(tmp_path):
    version = newest_version(SHIPPED_MODELS / "ghost_yolo")
    batch = np.random.default_rng(0).integers(0, 256, (1, 64, 64, 3), np.uint8)
    shipped = onnx.load(version / "int8.onnx")
    weights, expected = (
        {each.name: each.raw_data for each in model.graph.initializer if "/whole" in each.name}
        for model in (shipped, quantised(onnx.load(version / "model.onnx"), [batch]))
    )
    assert len(weights) > 50
    assert weights == expected
    ours, theirs = (
        LocalModel(version, steady_shape=True).infer(batch),
        answers(shipped, batch, tmp_path),
    )
    assert np.array_equal(ours["animals"], theirs["animals"]) == (platform.machine() == "x86_64")
