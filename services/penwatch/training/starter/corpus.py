"""The real pictures behind the starter detector, and which of them are kept out of training."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import intersection, overlap, sizes
from penwatch.errors import PenwatchError
from penwatch.training.example import EVERYWHERE, NO_BOXES, Example
from penwatch.video.pictures import read_picture

SURE_SCORE = 0.9


def is_held_out(example: Example) -> bool:
    """Decided by name alone, so that adding pictures never moves one across the split."""
    one_in = 10 if len(example.boxes) else 4
    return zlib.crc32(example.name.encode()) % one_in == 0


def load_corpus(root: Path) -> list[Example]:
    """Every picture that may be trained on or used for tuning, held-out ones included."""
    if not (root / "unlabelled").is_dir():
        raise PenwatchError(f"{root} is not the starter corpus: it has no 'unlabelled' folder")
    examples = list(load_yolo_split(root, "open-images", "train"))
    # Only the foremost sheep is boxed in these, so the rest of the picture is no negative.
    examples += [replace(e, doubtful=EVERYWHERE) for e in _load_coco(root, root / "side-view")]
    for folder in sorted((root / "unlabelled").iterdir()):
        examples += _load_coco(root, folder)
    for path in sorted((root / "no-sheep").glob("*/*.jpg")):
        examples.append(replace(_example(root, path, NO_BOXES, NO_BOXES), fights=NO_BOXES))
    return examples


def load_yolo_split(root: Path, name: str, split: str) -> Iterator[Example]:
    for path in sorted((root / name / "images" / split).iterdir()):
        rows = np.loadtxt(root / name / "labels" / split / f"{path.stem}.txt", np.float32, ndmin=2)
        centres, sizes = rows[:, 1:3], rows[:, 3:5]
        example = _example(root, path, np.c_[centres - sizes / 2, centres + sizes / 2], NO_BOXES)
        height, width = example.pixels.shape[:2]
        yield replace(example, boxes=example.boxes * np.array([width, height] * 2, np.float32))


def _load_coco(root: Path, folder: Path) -> Iterator[Example]:
    coco = json.loads((folder / "annotations.coco.json").read_text())
    rows = defaultdict(list)
    for annotation in coco["annotations"]:
        rows[annotation["image_id"]].append([*annotation["bbox"], annotation.get("score", 1)])
    for image in coco["images"]:
        table = np.array(rows[image["id"]], np.float32).reshape(-1, 5)
        boxes = np.c_[table[:, :2], table[:, :2] + table[:, 2:4]]
        sure = table[:, 4] >= SURE_SCORE
        if sure.any():
            likeliest_first = boxes[~sure][np.argsort(-table[~sure, 4])]
            yield _example(root, folder / image["file_name"], boxes[sure], likeliest_first)


def _example(
    root: Path, path: Path, boxes: NDArray[np.float32], doubtful: NDArray[np.float32]
) -> Example:
    unknown = np.zeros((len(boxes), 3), np.float32)
    name = path.relative_to(root).as_posix()
    return Example(name, read_picture(path), boxes, unknown, doubtful, None)


def neighbours(example: Example) -> NDArray[np.int64]:
    """For each box, how many others it overlaps."""
    return (overlap(example.boxes, example.boxes) > 0.03).sum(1) - 1


def with_likely_neighbours(example: Example) -> Example:
    """In a flock, take a doubtful box as a sheep unless it repeats or groups surer ones.

    DETR doubts most half-hidden animals. Leaving them all out teaches that crowds have few sheep.
    """
    boxes, doubtful = example.boxes, []
    for box in example.doubtful[:, None]:
        shared, areas = intersection(box, boxes)[0], sizes(boxes).prod(1)
        repeats = overlap(box, boxes).max(initial=0) > 0.45
        groups = (shared > 0.8 * areas).sum() > 1
        if len(example.boxes) < 2 or repeats or groups or sizes(box).min() < 6:
            doubtful.append(box)
        else:
            boxes = np.r_[boxes, box]
    activities = np.pad(example.activities, ((0, len(boxes) - len(example.boxes)), (0, 0)))
    return replace(
        example, boxes=boxes, activities=activities, doubtful=np.concatenate([NO_BOXES, *doubtful])
    )
