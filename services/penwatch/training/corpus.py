"""The real pictures behind the starter detector, and which of them are kept out of training."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penwatch.errors import PenwatchError
from penwatch.video.pictures import read_picture

SURE_SCORE = 0.9
EVERYWHERE = np.array([[0, 0, 1e5, 1e5]], np.float32)
NO_BOXES = np.zeros((0, 4), np.float32)


@dataclass(frozen=True)
class Example:
    """One labelled picture. Boxes are (n, 4) corners in its pixels.

    `activities` is (n, 3) probabilities, with a row of zeros where the activity is not known.
    `doubtful` regions may or may not hold sheep, so they teach nothing.
    `fights` is None where nobody has said whether the picture holds one.
    """

    name: str
    pixels: NDArray[np.uint8]
    boxes: NDArray[np.float32]
    activities: NDArray[np.float32]
    doubtful: NDArray[np.float32]
    fights: NDArray[np.float32] | None

    @property
    def held_out(self) -> bool:
        """Decided by name alone, so that adding pictures never moves one across the split."""
        one_in = 10 if len(self.boxes) else 4
        return zlib.crc32(self.name.encode()) % one_in == 0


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
            yield _example(root, folder / image["file_name"], boxes[sure], boxes[~sure])


def _example(
    root: Path, path: Path, boxes: NDArray[np.float32], doubtful: NDArray[np.float32]
) -> Example:
    unknown = np.zeros((len(boxes), 3), np.float32)
    name = path.relative_to(root).as_posix()
    return Example(name, read_picture(path), boxes, unknown, doubtful, None)
