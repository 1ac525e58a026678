"""TensorRT's own parser and builder, which need no GPU. No engine is run."""

import json
import subprocess
from pathlib import Path

import onnx
import pytest

from penwatch.inference.repository import newest_version, read_manifest
from repositories import engine_options

pytestmark = pytest.mark.tensorrt
PYTHON = Path(__file__).resolve().parents[2] / ".stack/tensorrt/bin/python"


@pytest.mark.parametrize("name", ["ghost_yolo", "yolov4"])
def test_a_detector_converts_with_fp16_convolutions_and_fp32_answers(exported, name):
    model = exported("tensorrt") / name
    version, options = newest_version(model), engine_options(model)
    shapes = [options[f"trt_profile_{end}_shapes"] for end in ("min", "opt", "max")]
    command = [
        PYTHON,
        Path(__file__).with_name("tensorrt_build.py"),
        version / "model.onnx",
        *shapes,
    ]
    found = json.loads(subprocess.check_output(command, timeout=300).splitlines()[-1])
    operations = [node.op_type for node in onnx.load(version / "model.onnx").graph.node]
    assert found["convolutions"] == {"HALF": operations.count("Conv")}
    assert found["outputs"] == dict.fromkeys(read_manifest(version).outputs, "FLOAT")
    assert found["engine_bytes"] > 1e6
