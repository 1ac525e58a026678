import json
import subprocess
import sys

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tritonclient.grpc.model_config_pb2 import ModelInstanceGroup

from foreign_models import write_onnx
from penwatch.errors import PenwatchError
from penwatch.inference.repository import SHIPPED_MODELS, versions
from penwatch.inference.targets import write_for_target
from penwatch.inference.triton_config import Target, carried_manifests
from penwatch.ingest.detector import working_size
from repositories import add_version, engine_options, read_config
from support import penwatch

MODELS = ["aggression_lstm", "ghost_yolo", "yolov4"]


def export(source, out, kind="tensorrt"):
    told = []
    write_for_target(source, out, Target(kind, 1, "/cache"), told.append)
    return "\n".join(told)


@pytest.mark.parametrize("target", ["cpu", "cuda", "tensorrt"])
def test_every_config_parses_with_tritons_schema_and_fits_its_graph(exported, target):
    assert sorted(path.name for path in exported(target).iterdir()) == MODELS
    for model in exported(target).iterdir():
        config = read_config(model)
        assert (config.name, config.backend) == (model.name, "onnxruntime")
        assert config.version_policy.specific.versions == versions(SHIPPED_MODELS / model.name)
        kinds = [ModelInstanceGroup.Kind.Name(group.kind) for group in config.instance_group]
        assert kinds == ["KIND_CPU" if target == "cpu" else "KIND_GPU"]
        assert config.HasField("optimization") == (target == "tensorrt" and "yolo" in model.name)
        (declared,) = config.input
        assert config.model_warmup
        for warmup in config.model_warmup:
            sample = warmup.inputs[declared.name]
            assert sample.data_type == declared.data_type
            assert 1 <= warmup.batch_size <= config.max_batch_size
            assert all(
                b > 0 and a in (-1, b) for a, b in zip(declared.dims, sample.dims, strict=True)
            )
        for number in config.version_policy.specific.versions:
            ours, shipped = (
                onnx.load(folder / str(number) / "model.onnx")
                for folder in (model, SHIPPED_MODELS / model.name)
            )
            onnx.checker.check_model(ours, full_check=True)
            assert (ours.graph.input, ours.graph.output) == (
                shipped.graph.input,
                shipped.graph.output,
            )
            assert (ours == shipped) != config.HasField("optimization")


@given(st.integers(1, 8000), st.integers(1, 8000))
def test_no_picture_falls_outside_the_engines_profile(exported, width, height):
    options = engine_options(exported("tensorrt") / "ghost_yolo")
    least, most = (
        np.array(options[f"trt_profile_{end}_shapes"].removeprefix("pictures:").split("x"), int)
        for end in ("min", "max")
    )
    for batch in (1, 16):
        shape = (batch, *working_size(width, height, 640)[::-1], 3)
        assert ((least <= shape) & (shape <= most)).all()


def test_the_options_reach_the_config_and_torch_is_never_loaded(tmp_path):
    add_version(tmp_path / "own", 1)
    program = "import sys; sys.modules['torch'] = None; from penwatch.cli.main import main; main()"
    options = ["--target", "tensorrt", "--instances", "3", "--engine-cache", "/engines"]
    command = [sys.executable, "-c", program, "export", tmp_path / "own", *options]
    subprocess.run([*command, "--out", tmp_path / "out"], check=True)
    model = tmp_path / "out" / "ghost_yolo"
    assert read_config(model).instance_group[0].count == 3
    wanted = {"trt_engine_cache_enable": "true", "trt_engine_cache_path": "/engines"}
    assert wanted.items() <= engine_options(model).items()


def test_retrained_weights_never_get_the_cached_engine_of_the_old_ones(tmp_path):
    names = []
    for place, gain in enumerate((1, 1, 0.99)):
        add_version(tmp_path / f"own{place}", 1, gain=gain)
        export(tmp_path / f"own{place}", tmp_path / str(place))
        names.append(onnx.load(tmp_path / f"{place}/ghost_yolo/1/model.onnx").graph.name)
    assert names[0] == names[1] != names[2]


def test_every_version_with_the_newests_tensors_is_served_under_its_own_manifest(tmp_path):
    add_version(tmp_path / "own", 1, outputs={"animals": [8, -1]})
    add_version(tmp_path / "own", 2, settings={"long_side_px": 960})
    # As when a folder is copied to a new number, to go back to it.
    add_version(tmp_path / "own", 10, version=1)
    assert "ghost_yolo 1: left out" in export(tmp_path / "own", tmp_path / "out")
    model = tmp_path / "out" / "ghost_yolo"
    config = read_config(model)
    assert versions(model) == config.version_policy.specific.versions == [2, 10]
    carried = carried_manifests(config.parameters, "the test")
    assert {n: each.settings["long_side_px"] for n, each in carried.items()} == {2: 960, 10: 640}
    assert json.loads(config.parameters["penwatch_manifest"].string_value)["version"] == 10
    assert engine_options(model)["trt_profile_max_shapes"] == "pictures:16x960x960x3"


def test_an_imported_detector_stays_in_fp32(tmp_path):
    coco = write_onnx(tmp_path / "coco.onnx", "yolov8", ["person", "sheep", "cow"])
    penwatch("import", coco, "--out", tmp_path / "own")
    assert "coco 1: FP32 on TensorRT" in export(tmp_path / "own", tmp_path / "out")
    before, after = (onnx.load(tmp_path / f"{n}/coco/1/model.onnx").graph for n in ("own", "out"))
    assert (before.node, before.initializer) == (after.node, after.initializer)


def test_a_failed_export_names_the_cause_and_leaves_nothing(tmp_path):
    own, out = tmp_path / "own", tmp_path / "out"
    with pytest.raises(PenwatchError, match="own is no model repository"):
        export(own, out)
    add_version(own, 1, "aggression_lstm")
    graph = add_version(own, 1, gain=1e9) / "model.onnx"
    with pytest.raises(PenwatchError, match="too large for FP16"):
        export(own, out)
    for damage in ("", "damaged"):
        graph.write_text(damage)
        with pytest.raises(PenwatchError, match="ghost_yolo/1/model.onnx is not a readable"):
            export(own, out, "cpu")
    assert not list(out.iterdir())
    with pytest.raises(PenwatchError, match="own is not empty"):
        export(own, own)
    assert graph.read_text() == "damaged"


@pytest.mark.parametrize(
    ("arguments", "cause"), [([], "give a run"), (["--target", "cpu", "--name", "a"], "--name")]
)
def test_options_that_do_not_go_together_are_refused(tmp_path, arguments, cause):
    assert cause in penwatch("export", "--out", tmp_path, *arguments, check=False).stderr
