"""A detector on real pictures that it never learnt from: python real_pictures.py IMAGES [MODEL]"""

import contextlib
import io
import sys
from pathlib import Path

import cv2
import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from penwatch.activity import ACTIVITIES
from penwatch.boxes import overlap, sizes
from penwatch.cli.data_options import open_detector
from penwatch.cli.shared import model_path
from penwatch.training.starter.activity_labels import read_labels
from penwatch.training.starter.corpus import is_held_out, load_corpus, load_yolo_split


def average_precision_50(examples, detections):
    """By COCO's own evaluator, with every activity as one class and doubtful regions ignored."""

    def rows(image, boxes, **fields):
        rectangles = np.c_[boxes[:, :2], sizes(boxes)].tolist()
        return [
            {"image_id": image, "category_id": 1, "bbox": r, "area": 1, **fields}
            for r in rectangles
        ]

    truths, results = [], []
    for image, (example, found) in enumerate(zip(examples, detections, strict=True)):
        truths += rows(image, example.boxes, iscrowd=0) + rows(image, example.doubtful, iscrowd=1)
        results += [
            row | {"score": s}
            for row, s in zip(rows(image, found.boxes), found.scores, strict=True)
        ]
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = {
            "images": [{"id": image} for image in range(len(examples))],
            "categories": [{"id": 1}],
            "annotations": [row | {"id": number} for number, row in enumerate(truths, 1)],
        }
        truth.createIndex()
        evaluation = COCOeval(truth, truth.loadRes(results), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return 100 * evaluation.stats[1]


def activity_confusion(detector, examples):
    """Rows are labels; columns are the answers, and last the animals that were not found."""
    labels = read_labels()
    counts = np.zeros((3, 4), int)
    for example in examples:
        found = detector.detect_picture(example.pixels, 0.15)
        for index, fits in enumerate(overlap(example.boxes, found.boxes)):
            if (label := labels.get((example.name, index), 3)) < 3:
                matches = np.flatnonzero(fits >= 0.5)
                counts[label, found.activities[matches[0]].argmax() if len(matches) else 3] += 1
    return counts


def main(images, model=None):
    detector = open_detector(model_path(model))
    val = list(load_yolo_split(images, "open-images", "val"))
    greys = [np.dstack([(0.6 * e.pixels.mean(2)).astype(np.uint8)] * 3) for e in val]
    rng = np.random.default_rng(0)
    nights = [
        np.dstack(
            [
                np.clip(cv2.blur(g[..., 0], (2, 2)) + rng.normal(0, 5, g.shape[:2]), 0, 255).astype(
                    np.uint8
                )
            ]
            * 3
        )
        for g in greys
    ]
    for name, pictures in (
        ("as they are", [e.pixels for e in val]),
        ("dim and grey", greys),
        ("also soft and grainy", nights),
    ):
        found = [detector.detect_picture(pixels, 0.01) for pixels in pictures]
        print(f"Open Images val, {name}: AP50 {average_precision_50(val, found):.1f}")

    held_out = [example for example in load_corpus(images) if is_held_out(example)]
    empty = [example for example in held_out if not len(example.boxes)]
    threshold = detector.manifest.settings["min_score"]
    false_boxes = sum(len(detector.detect_picture(e.pixels, threshold).boxes) for e in empty)
    print(f"Boxes in {len(empty)} sheep-free pictures at {threshold}: {false_boxes}")
    counts = activity_confusion(detector, held_out)
    for name, row in zip(ACTIVITIES, counts, strict=True):
        print(f"Labelled {name}:", dict(zip((*ACTIVITIES, "missed"), row.tolist(), strict=True)))
    print(
        f"Balanced accuracy, a miss counted wrong: {np.mean(counts.diagonal() / counts.sum(1)):.1%}"
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
