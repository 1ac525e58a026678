import json
from dataclasses import replace

import numpy as np
import onnx
import pytest

from foreign_models import Darknet, write_onnx
from penwatch.boxes import overlap
from penwatch.errors import PenwatchError
from penwatch.ingest.detector import Detector
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.training.classes import parse_class_map
from penwatch.training.importing.darknet import Config, read_config, read_darknet
from penwatch.training.importing.foreign import class_kinds, wrapped
from penwatch.training.importing.onnx_file import read_onnx
from penwatch.video.pictures import encode_jpeg
from support import penwatch, read_csv, read_summary

NAMES = ["person", "sheep", "cow"]


@pytest.fixture(scope="module")
def shot():
    return Renderer(live(Scenario(seconds=1, animals=5, size=(960, 540)))).shot(0)


@pytest.fixture(scope="module")
def coco_model(tmp_path_factory):
    return write_onnx(tmp_path_factory.mktemp("onnx") / "coco model.onnx", "yolov8", NAMES)


@pytest.mark.parametrize(("layout", "opset"), [("yolov5", 11), ("yolov8", 20), ("end-to-end", 17)])
def test_each_layout_is_recognised_and_its_classes_mapped(tmp_path, shot, layout, opset):
    foreign = read_onnx(write_onnx(tmp_path / "m.onnx", layout, opset=opset), {}, None, None)
    assert foreign.layout == layout

    def found(*pairs):
        candidate = wrapped(foreign, class_kinds(foreign, parse_class_map(pairs)), "m", "m.onnx")
        onnx.checker.check_model(candidate.graph, full_check=True)
        return Detector(candidate.open()).detect_picture(shot.pixels, 0.4)

    lying, other = found("1=laying"), found("2=sheep", "1=aggression")
    assert len(lying.boxes) == 5
    assert overlap(shot.boxes, lying.boxes).max(1).min() > 0.7
    assert lying.activities == pytest.approx(np.tile([0, 1, 0], (5, 1)))
    assert (len(other.boxes), len(other.fight_boxes)) == (0, 5)


def test_a_model_without_activities_gives_tracks_distance_and_unknown_activity(
    tmp_path, coco_model, shot
):
    models = tmp_path / "models"
    assert "sheep as sheep" in penwatch("import", coco_model, "--out", models).stdout
    penwatch("simulate", "--out", tmp_path, "--seconds", 12, "--animals", 5)
    penwatch(
        "analyze",
        tmp_path / "video.mp4",
        "--out",
        tmp_path,
        "--models",
        models,
        "--detector",
        "coco_model",
    )
    summary = read_summary(tmp_path)
    assert {row["activity"] for row in read_csv(tmp_path / "tracks.csv")} == {"unknown"}
    assert [(a["unknown_share"], a["standing_s"]) for a in summary["animals"]] == [(1, 0)] * 5
    assert sum(animal["distance_px"] for animal in summary["animals"]) > 50
    assert summary["coverage"] > 0.9
    assert (summary["score"], summary["lying_together"]) == (None, None)
    assert "does not tell what the animals are doing" in summary["reason"]
    assert [model["name"] for model in summary["models"]] == [
        "coco_model",
        "ghost_yolo",
        "aggression_lstm",
    ]
    assert ">Standing<" not in (tmp_path / "report.html").read_text()

    (tmp_path / "pen.jpg").write_bytes(encode_jpeg(shot.pixels))
    penwatch(
        "detect",
        tmp_path / "pen.jpg",
        "--out",
        tmp_path / "found.json",
        "--model",
        models / "coco_model",
    )
    found = json.loads((tmp_path / "found.json").read_text())
    names = {category["id"]: category["name"] for category in found["categories"]}
    assert [names[row["category_id"]] for row in found["annotations"]] == ["sheep"] * 5


@pytest.mark.parametrize(
    ("names", "pairs", "cause"),
    [
        ([], [], "say which with --class"),
        (NAMES, ["goat=sheep"], "no class 'goat'; it has person, sheep, cow"),
        ([], ["3=sheep"], "no class '3'"),
        (NAMES[:2], [], "3 classes, but 2 names"),
    ],
)
def test_classes_are_never_guessed(coco_model, names, pairs, cause):
    foreign = replace(read_onnx(coco_model, {}, None, None), names=dict(enumerate(names)))
    with pytest.raises(PenwatchError, match=cause):
        class_kinds(foreign, parse_class_map(pairs))


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        ("best.pt", [], "is a pickle"),
        ("m.onnx", [], "not a whole ONNX"),
        ("m.onnx", ["--name", "../m"], "cannot be called"),
    ],
)
def test_what_is_no_model_is_refused_and_nothing_written(tmp_path, file, options, cause):
    (tmp_path / file).write_bytes(b"\x80\x04 not a model")
    result = penwatch(
        "import", tmp_path / file, "--out", tmp_path / "models", *options, check=False
    )
    assert (result.returncode, cause in result.stderr) == (1, True)
    assert not (tmp_path / "models").exists()


def test_darknet_weights_must_fit_their_network(tmp_path):
    cfg = tmp_path / "m.cfg"
    weights = Darknet(2, narrowing=16, size=(64, 64)).write(tmp_path / "m.weights", cfg)
    assert read_darknet(weights, read_config(cfg), {}).class_count == 2
    with pytest.raises(PenwatchError, match="length of YOLOv4's weights"):
        read_darknet(weights, Config(), {})
    cfg.write_text(cfg.read_text().replace("leaky", "mish"))
    with pytest.raises(PenwatchError, match="does not have YOLOv4's layers"):
        read_darknet(weights, read_config(cfg), {})
    cfg.write_text("[net]\nwidth 64\n")
    with pytest.raises(PenwatchError, match="line 2"):
        read_config(cfg)
