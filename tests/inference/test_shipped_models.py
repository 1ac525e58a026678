import json
import shutil
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from penwatch.errors import PenwatchError
from penwatch.inference.engine import Engine
from penwatch.inference.local import LocalModel
from penwatch.inference.model import DETECTOR, PAPER_DETECTOR, SEQUENCE_MODEL
from penwatch.inference.repository import SHIPPED_MODELS, newest_version, read_manifest
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario


@pytest.mark.parametrize("name", [DETECTOR, PAPER_DETECTOR, SEQUENCE_MODEL])
def test_the_graph_the_manifest_and_tritons_config_agree(name):
    version = newest_version(SHIPPED_MODELS / name)
    config = text_format.Parse((SHIPPED_MODELS / name / "config.pbtxt").read_text(), ModelConfig())
    assert json.loads(config.parameters["penwatch_manifest"].string_value) == vars(
        read_manifest(version)
    )
    graph = onnx.load(version / "model.onnx").graph
    for declared, tensor in zip(
        [*config.input, *config.output], [*graph.input, *graph.output], strict=True
    ):
        shape = [axis.dim_value or -1 for axis in tensor.type.tensor_type.shape.dim]
        assert (declared.name, [-1, *declared.dims]) == (tensor.name, shape)


def test_the_shipped_weights_stay_under_25_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED_MODELS.rglob("*")) < 25e6


def test_the_detector_is_fused_and_takes_bytes():
    graph = onnx.load(newest_version(SHIPPED_MODELS / DETECTOR) / "model.onnx").graph
    assert graph.input[0].type.tensor_type.elem_type == onnx.TensorProto.UINT8
    operations = [node.op_type for node in graph.node]
    assert "BatchNormalization" not in operations
    # One transpose for the input; a channel shuffle would need another.
    assert operations.count("Transpose") == 1


def test_onnx_runtime_which_tritons_own_backend_uses_gives_the_same_answers():
    pictures = Renderer(live(Scenario(seconds=1))).shot(0).pixels[None]
    graph = newest_version(SHIPPED_MODELS / DETECTOR) / "model.onnx"
    expected = onnxruntime.InferenceSession(graph).run(["animals"], {"pictures": pictures})[0][0]
    ours = Engine(graph, reduced_precision=True, steady_shape=True).infer(pictures)["animals"][0]
    sure = expected[4] > 0.5
    assert sure.sum() >= 8
    assert np.abs(ours - expected)[:4, sure].max() < 2
    assert np.abs(ours - expected)[4:, sure].max() < 0.1


def test_first_calls_from_many_threads_do_not_deadlock():
    script = """
from concurrent.futures import ThreadPoolExecutor
import numpy
from penwatch.inference.source import ModelSource
model = ModelSource().open("ghost_yolo")
print(len(list(ThreadPoolExecutor(8).map(model.infer, [numpy.zeros((1, 64, 64, 3), "u1")] * 8))))
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60).strip() == b"8"


@pytest.mark.parametrize(
    ("file", "cause"),
    [("model.onnx", "not a readable ONNX"), ("manifest.json", "not a Penwatch model manifest")],
)
def test_a_damaged_model_is_named(tmp_path, file, cause):
    folder = shutil.copytree(SHIPPED_MODELS / SEQUENCE_MODEL, tmp_path / "model")
    (newest_version(folder) / file).write_text("damaged")
    with pytest.raises(PenwatchError, match=cause):
        LocalModel(folder)
