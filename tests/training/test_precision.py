import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from penwatch.ingest.detector import Detections
from penwatch.training.evaluation.precision import Curve, match
from penwatch.training.evaluation.scores import confusion, match_classes
from penwatch.training.example import NO_BOXES, Example


def random_boxes(rng, count):
    corners = rng.uniform(0, 100, (count, 2))
    return np.c_[corners, corners + rng.uniform(15, 60, (count, 2))]


def coco_rows(image, boxes, **fields):
    rectangles = np.c_[boxes[:, :2], boxes[:, 2:] - boxes[:, :2]].tolist()
    return [
        {"image_id": image, "category_id": 1, "bbox": r, "area": 1, **fields} for r in rectangles
    ]


@given(st.integers(0, 10_000))
def test_average_precision_is_that_of_pycocotools(seed):
    rng, matches, labels, answers = np.random.default_rng(seed), [], [], []
    for image in range(4):
        truths, crowds = (
            random_boxes(rng, rng.integers(image == 0, 9)),
            random_boxes(rng, rng.integers(2)),
        )
        near = np.repeat(truths, 2, axis=0) + rng.uniform(-5, 5, (2 * len(truths), 4))
        boxes = np.r_[near[rng.random(len(near)) < 0.6], random_boxes(rng, rng.choice([1, 5, 120]))]
        scores = rng.random(len(boxes)).round(2)
        matches.append(match(boxes, scores, truths, crowds))
        labels += coco_rows(image, truths, iscrowd=0) + coco_rows(image, crowds, iscrowd=1)
        answers += [
            row | {"score": s} for row, s in zip(coco_rows(image, boxes), scores, strict=True)
        ]
    truth = COCO()
    truth.dataset = {
        "images": [{"id": image} for image in range(4)],
        "categories": [{"id": 1}],
        "annotations": [row | {"id": number} for number, row in enumerate(labels, 1)],
    }
    truth.createIndex()
    reference = COCOeval(truth, truth.loadRes(answers), "bbox")
    reference.evaluate()
    reference.accumulate()
    expected = reference.eval["precision"][:, :, 0, 0, -1]
    assert Curve(matches).interpolated(101) == pytest.approx(expected, abs=1e-9)


def row_of_boxes(*places):
    return np.array([[20 * place, 0, 20 * place + 10, 10] for place in places], np.float32)


def test_the_11_point_kind_and_f1_on_a_worked_example():
    # Right, wrong, right, of four: precision is 1 up to a recall of 1/4, and 2/3 up to 1/2.
    scores = np.array([0.9, 0.8, 0.3])
    curve = Curve([match(row_of_boxes(0, 9, 1), scores, row_of_boxes(0, 1, 2, 3), NO_BOXES)])
    assert curve.interpolated(11)[0].mean() == pytest.approx((3 * 1 + 3 * 2 / 3) / 11)
    assert curve.scores_at(0.5) == pytest.approx((1 / 2, 1 / 4, 1 / 3))
    assert curve.scores_at(0.95) == (0, 0, 0)


def test_confusion_and_an_animal_labelled_only_as_a_sheep():
    standing, lying, _, plain = np.eye(4, 3)
    example = Example(
        "",
        None,
        row_of_boxes(0, 1, 2, 3),
        np.array([standing, lying, plain, lying]),
        row_of_boxes(5),
        None,
    )
    found = Detections(
        row_of_boxes(0, 1, 2, 4, 5),
        np.full(5, 0.9),
        np.array([standing] * 5),
        NO_BOXES,
        np.zeros(0),
        0,
    )
    assert confusion(example, found, 0.4).tolist() == [
        [1, 0, 0, 0, 0],
        [1, 0, 0, 0, 1],
        [0, 0, 0, 0, 0],
        [1, 0, 0, 0, 0],
        [1, 0, 0, 0, 0],
    ]
    matches = match_classes(example, found)
    assert Curve([matches["sheep"]]).counts_at(0) == (3, 1)
    assert Curve([matches["standing"]]).counts_at(0) == (1, 2)
    assert "aggression" not in matches
