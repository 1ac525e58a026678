"""From footage to a served model."""

import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from penwatch.errors import PenwatchError
from penwatch.inference.repository import SHIPPED_MODELS, versions
from penwatch.networks.catalogue import Design
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.training import quantise, release
from penwatch.training.checkpoint import Checkpoint
from penwatch.training.classes import SHEEP
from penwatch.training.grad_cam import grad_cam
from penwatch.training.labelling.frames import pick
from penwatch.video.pictures import read_picture
from support import encode, penwatch, read_csv, read_summary

SHIPPED = SHIPPED_MODELS / "ghost_yolo"


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("farm")
    for seed in range(3):
        renderer = Renderer(live(Scenario(seed=seed, seconds=400, animals=6)))
        pictures = [renderer.shot(time_s).pixels for time_s in range(0, 400, 50)]
        encode(folder / f"pen {seed} <ñ>.mp4", pictures, range(8), fps=1)
    penwatch("label", folder, "--out", folder / "set", "--frames", 12)
    return folder / "set"


def test_label_takes_frames_from_every_video_and_never_overwrites(labelled):
    names = (labelled / "ImageSets/Main/default.txt").read_text().split()
    assert len(names) == len(list(labelled.glob("JPEGImages/*.jpg"))) == 12
    assert {name.partition("_frame_")[0] for name in names} == {f"pen-{n}-ñ" for n in range(3)}
    assert sum(path.read_text().count("<object>") for path in labelled.glob("*/*.xml")) > 60
    assert "not empty" in penwatch("label", labelled.parent, "--out", labelled, check=False).stderr


def test_picking_skips_repeats_and_prefers_doubt():
    looks = np.array([[0.0], [0], [100], [100], [50], [-50]])
    assert pick(looks, np.array([0, 1, 0.5, 0, 0, 0.9]), 3) == [1, 2, 5]
    assert len(pick(looks, np.zeros(6), 6)) == 4


def test_a_fine_tuned_model_is_scored_exported_and_served(labelled, tmp_path):
    run, models = tmp_path / "run", tmp_path / "models"
    penwatch("train", "detector", labelled, "--out", run, "--preview")
    assert read_picture(run / "preview.jpg").std() > 10
    penwatch("train", "detector", labelled, "--out", run, "--epochs", 1)
    resumed = penwatch("train", "detector", labelled, "--out", run, "--epochs", 2).stdout
    assert "Resuming" in resumed
    split = json.loads((run / "split.json").read_text())
    train, val = (
        {name.partition("_frame")[0] for name in split[part]} for part in ("train", "val")
    )
    assert (len(train), len(val), train & val) == (2, 1, set())
    other = penwatch(
        "train", "detector", labelled, "--out", run, "--network", "ghost-yolo", check=False
    )
    assert "holds a run with another network" in other.stderr

    exported = penwatch("export", run, "--out", models).stdout
    assert exported.count("aggression") == 2
    version = versions(SHIPPED)[-1] + 1
    has_int8 = (models / "ghost_yolo" / str(version) / "int8.onnx").exists()
    assert has_int8 != ("will run in floating point" in exported)
    assert versions(models / "ghost_yolo") == [version - 1, version]
    penwatch("evaluate", labelled, "--model", models / "ghost_yolo", "--out", tmp_path)
    evaluation = json.loads((tmp_path / "evaluation.json").read_text())
    assert evaluation["pictures"] == len(split["val"])
    assert evaluation["classes"]["sheep"]["ap50"] > 0.9
    assert (tmp_path / "evaluation.html").read_text().count("<polyline") >= 4
    penwatch("analyze", next(labelled.parent.glob("*.mp4")), "--out", tmp_path, "--models", models)
    served = read_summary(tmp_path)["models"][0]
    assert (served["version"], "held-out pictures" in served["standing"]) == (version, True)


@pytest.mark.parametrize(
    ("heads", "row", "skill"),
    [("fight_heads", 4, "aggression"), ("animal_heads", 6, "activity")],
)
def test_export_refuses_a_model_that_lost_one_skill(tmp_path, monkeypatch, heads, row, skill):
    monkeypatch.setattr(release, "CHECK_PENS", 12)
    checkpoint = Checkpoint.load(SHIPPED)
    for head in getattr(checkpoint.network, heads):
        head.output.bias.data[row] = -50
    checkpoint.save(tmp_path / "detector.safetensors")
    with pytest.raises(PenwatchError, match=f"worse at {skill}, so nothing was written"):
        release.release(tmp_path, tmp_path / "models", None, False, print)
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize(("largest_weight", "kept"), [(63, True), (2, False)])
def test_export_keeps_an_int8_graph_unless_it_loses_a_point(
    tmp_path, monkeypatch, largest_weight, kept
):
    monkeypatch.setattr(release, "CHECK_PENS", 4)
    monkeypatch.setattr(release, "SKILLS", {"finding sheep": ("sheep",), "aggression": ()})
    monkeypatch.setattr(quantise, "RANGE_PENS", 2)
    monkeypatch.setattr(quantise, "LARGEST_WEIGHT", largest_weight)
    version = release.release(SHIPPED, tmp_path, None, False, print)
    assert (version / "int8.onnx").exists() == kept


def test_a_pickle_is_never_loaded(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "loaded",)

    (tmp_path / "plain.pt").write_bytes(pickle.dumps(Touch()))
    torch.save(Touch(), tmp_path / "detector.safetensors")
    for path in (tmp_path / "plain.pt", tmp_path):
        with pytest.raises(PenwatchError, match="never pickles"):
            Checkpoint.load(path)
    assert not (tmp_path / "loaded").exists()


def test_a_checkpoint_that_names_no_network_is_the_small_ghost_yolo(tmp_path):
    shipped = Checkpoint.load(SHIPPED)
    tensors = {name: t.contiguous() for name, t in shipped.network.state_dict().items()}
    save_file(
        tensors, tmp_path / "detector.safetensors", {"spent_s": "6300.5", "pictures": "229788"}
    )
    loaded = Checkpoint.load(tmp_path)
    assert replace(loaded, network=None) == Checkpoint(
        Design(), None, spent_s=6300.5, pictures=229788
    )


def test_grad_cam_is_hot_on_the_animals(labelled, tmp_path):
    shot = Renderer(live(Scenario(seconds=1, animals=4))).shot(0)
    heat, found = grad_cam(Checkpoint.load(SHIPPED), shot.pixels, SHEEP)
    inside = np.zeros(heat.shape, bool)
    for left, top, right, bottom in shot.boxes.astype(int):
        inside[top:bottom, left:right] = True
    assert len(found) == 4
    assert heat[inside].mean() > 10 * heat[~inside].mean()
    picture = shutil.copy(next(labelled.glob("JPEGImages/*")), tmp_path / "pen.jpg")
    penwatch("explain", picture, "--out", tmp_path, "--class", "lying")
    assert read_picture(tmp_path / "pen.jpg.lying.jpg").shape == (480, 1280, 3)


def test_networks_prints_costs_and_with_a_set_also_scores(labelled, tmp_path):
    options = ["--data", labelled, "--out", tmp_path, "--epochs", 1, "--size", 96, "--width", 0.125]
    penwatch("networks", "ghost-plain", "yolov4", *options)
    rows = read_csv(tmp_path / "networks.csv")
    assert [(row["Network"], row["Parameters, M"]) for row in rows] == [
        ("ghost-plain", "3.70"),
        ("yolov4", "1.01"),
    ]
    assert all(float(row["FPS"]) > 0 and 0 <= float(row["mAP50"]) < 50 for row in rows)
