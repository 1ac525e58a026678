import numpy as np
import pytest

from penwatch.inference.model import DETECTOR
from penwatch.inference.source import ModelSource
from penwatch.ingest.crowding import lifted_scores
from penwatch.ingest.detector import Detector, merge_cells


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ((2560, 1440), (640, 352)),
        ((480, 640), (480, 640)),
        ((101, 75), (192, 160)),
        ((4000, 3), (640, 32)),
    ],
)
def test_the_input_follows_the_pictures_shape_with_no_padding(source, expected):
    assert Detector(ModelSource().open(DETECTOR)).input_size(*source) == expected


def test_cells_on_one_animal_become_one_box_whatever_activity_each_names():
    cells = np.array(
        [
            [10, 10, 110, 60, 0.8, 1, 0, 0],
            [14, 10, 114, 60, 0.8, 0, 1, 0],
            [250, 10, 350, 60, 0.6, 0, 0, 1],
            [150, 10, 200, 60, 0.2, 1, 0, 0],
        ]
    )
    merged = merge_cells(cells.T, np.array([320, 100] * 2), 0.4, 0.6)
    assert merged == pytest.approx(
        np.array([[12, 10, 112, 60, 0.8, 0.5, 0.5, 0], [250, 10, 320, 60, 0.6, 0, 0, 1]])
    )


def test_a_weak_box_counts_beside_sure_ones_but_not_alone_or_across_them():
    sure, beside = [[0, 0, 100, 50], [100, 0, 200, 50]], [50, 45, 150, 90]
    alone, across, inside = [400, 0, 500, 50], [50, 0, 150, 44], [5, 5, 40, 40]
    boxes = np.array([*sure, beside, alone, across, inside], float)
    scores = np.array([0.8, 0.7, 0.2, 0.2, 0.2, 0.2])
    assert lifted_scores(boxes, scores, 10) == pytest.approx([0.8, 0.7, 0.52, 0.2, 0.2, 0.2])


def test_no_cells_give_no_boxes():
    assert merge_cells(np.zeros((8, 20)), np.array([64] * 4), 0.4, 0.6).shape == (0, 8)
