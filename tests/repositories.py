"""Model repositories with several versions, and their Triton configs."""

import json
import shutil

import onnx
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from penwatch.inference.repository import SHIPPED_MODELS, newest_version


def read_config(model):
    return text_format.Parse((model / "config.pbtxt").read_text(), ModelConfig())


def engine_options(model):
    (accelerator,) = read_config(
        model
    ).optimization.execution_accelerators.gpu_execution_accelerator
    assert accelerator.name == "tensorrt"
    return dict(accelerator.parameters)


def add_version(repository, number, name="ghost_yolo", *, gain=1, **changes):
    """The shipped model under a new number, with its first weights multiplied by `gain`."""
    shipped, folder = newest_version(SHIPPED_MODELS / name), repository / name / str(number)
    folder.mkdir(parents=True)
    manifest = json.loads((shipped / "manifest.json").read_text()) | {"version": number}
    (folder / "manifest.json").write_text(json.dumps(manifest | changes))
    shutil.copy(shipped / "model.onnx", folder)
    if gain != 1:
        model = onnx.load(folder / "model.onnx")
        stem = next(node for node in model.graph.node if node.op_type == "Conv")
        weights = next(each for each in model.graph.initializer if each.name == stem.input[1])
        scaled = gain * onnx.numpy_helper.to_array(weights)
        weights.CopyFrom(onnx.numpy_helper.from_array(scaled, weights.name))
        onnx.save(model, folder / "model.onnx")
    return folder
