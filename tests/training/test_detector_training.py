from dataclasses import replace

import numpy as np
import pytest
import torch

from penwatch.inference.local import LocalModel
from penwatch.networks.ghost_yolo import GhostYolo, Shape
from penwatch.training.corpus import EVERYWHERE, NO_BOXES, Example
from penwatch.training.crowds import Cutout, paste_crowd
from penwatch.training.detection_loss import detector_loss
from penwatch.training.export import export_detector
from penwatch.training.fit_detector import Schedule, fit_detector, load_detector
from penwatch.training.mosaic import Mosaics, Source

CPU = torch.device("cpu")


def white_box(**changes):
    pixels = np.zeros((90, 120, 3), np.uint8)
    pixels[20:60, 10:70] = 255
    boxes, lying = np.array([[10, 20, 70, 60]], np.float32), np.array([[0, 1, 0]], np.float32)
    return replace(Example("a", pixels, boxes, lying, NO_BOXES, NO_BOXES), **changes)


def mosaics(example):
    return Mosaics([Source([example], 1, (24, 60), [1])], 96, CPU, np.random.default_rng(0))


def test_folding_the_shuffles_changes_no_output():
    torch.manual_seed(0)
    network, pictures = GhostYolo(Shape()).double(), torch.rand(4, 3, 64, 96).double()
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    before = network.features(pictures)
    for level, expected in zip(network.fold_shuffles().features(pictures), before, strict=True):
        assert expected.std() > 0.1
        torch.testing.assert_close(level, expected)


def test_mosaic_boxes_follow_their_pixels_through_scaling_and_mirroring():
    pictures, animals, _ = mosaics(white_box()).batch(24)
    assert len(animals.boxes) >= 24
    for picture, (left, top, right, bottom) in zip(
        animals.pictures, animals.boxes.round().int(), strict=True
    ):
        assert pictures[picture, 0, top + 2 : bottom - 2, left + 2 : right - 2].min() > 200


@pytest.mark.parametrize("labelled", [True, False])
def test_each_head_learns_only_where_its_labels_exist(labelled):
    unlabelled = white_box(activities=np.zeros((1, 3), np.float32), fights=None)
    pictures, animals, fights = mosaics(white_box() if labelled else unlabelled).batch(4)
    parts = detector_loss(GhostYolo(Shape())(pictures / 255), animals, fights)
    assert parts["box"] > 0
    assert (parts["activity"] > 0) == (parts["fight"] > 0) == labelled


def test_a_doubtful_region_is_no_negative():
    _, sure, _ = mosaics(white_box()).batch(4)
    _, doubtful, _ = mosaics(white_box(doubtful=EVERYWHERE)).batch(4)
    assert doubtful.labelled.sum() < 0.8 * sure.labelled.sum()


def test_pasted_boxes_cover_what_was_pasted():
    cutout = Cutout(
        np.full((40, 60, 3), 255, np.uint8),
        np.pad(np.ones((100, 100), bool), 14),
        np.ones(3, np.float32),
    )
    crowd = paste_crowd(
        [cutout], np.ones(1), [np.zeros((9, 9, 3), np.uint8)], np.random.default_rng(1)
    )
    left_over = crowd.pixels[..., 0] > 160
    assert left_over.any()
    for left, top, right, bottom in np.r_[crowd.boxes, crowd.doubtful].astype(int):
        left_over[top:bottom, left:right] = False
    assert not left_over.any()


def test_training_stops_on_time_resumes_and_exports_a_model_that_serves(tmp_path):
    checkpoint, lines = tmp_path / "detector.safetensors", []
    with torch.compiler.set_stance("force_eager"):
        for minutes in (0.01, 0.01, 0.03):
            fit_detector(
                mosaics(white_box()), Schedule(minutes, batch=2), checkpoint, CPU, lines.append
            )
    assert len(lines) == 2
    assert checkpoint.stat().st_size < 16 * 2**20
    network = load_detector(checkpoint)
    assert [export_detector(checkpoint, tmp_path).name for _ in range(2)] == ["1", "2"]
    pictures = torch.randint(256, (1, 64, 128, 3), dtype=torch.uint8)
    served = LocalModel(tmp_path / "ghost_yolo").infer(pictures.numpy())["animals"]
    expected = network(pictures.permute(0, 3, 1, 2) / 255)[0].detach()
    assert served[:, 4] == pytest.approx(expected[:, 4].sigmoid().numpy(), abs=0.02)
