"""A folder or a zip of labelled pictures, in any of the three formats, checked and understood."""

import hashlib
import math
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import ACTIVITIES
from penwatch.errors import PenwatchError
from penwatch.training.classes import (
    AGGRESSION,
    IGNORE,
    KINDS,
    SHEEP,
    YAML_SUFFIXES,
    ClassMap,
    kind_of,
)
from penwatch.training.datasets.coco import coco_files, read_coco
from penwatch.training.datasets.folder import Folder, Mark, Sheet, split_named_in
from penwatch.training.datasets.voc import read_voc, voc_files
from penwatch.training.datasets.yolo import label_files, read_yolo
from penwatch.training.example import EVERYWHERE, Example
from penwatch.video.pictures import decode_picture

MOST_UNZIPPED_BYTES = 20 * 2**30
PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Reading:
    """What the user has said about how to read the labels."""

    classes: ClassMap = field(default_factory=dict)
    names: Path | None = None
    format: str | None = None


@dataclass(frozen=True)
class Picture:
    """A set that boxes no animal at all says nothing of animals, and likewise of fights."""

    sheet: Sheet
    name: str
    shown: str
    kinds: NDArray[np.int64]
    set_number: int
    labels_animals: bool = True
    labels_fights: bool = True

    def digest(self) -> str:
        return hashlib.sha256(self.sheet.picture.read_bytes()).hexdigest()[:16]

    def load(self) -> Example:
        pixels = decode_picture(self.sheet.picture.read_bytes(), self.shown)
        size, marks = np.array(pixels.shape[1::-1]), self.sheet.marks
        scale = size / (self.sheet.size or size)
        if marks and self.sheet.size != (1, 1) and not math.isclose(*scale, rel_tol=0.03):
            raise PenwatchError(
                f"{marks[0].origin}: the labels are for a picture of another shape than"
                f" {self.shown}, which is {size[0]}x{size[1]}; it may have been turned or cropped"
            )
        corners = np.reshape([mark.corners for mark in marks], (-1, 4)) * np.tile(scale, 2)
        boxes = np.clip(corners, 0, np.tile(size, 2)).astype(np.float32)
        for index in np.flatnonzero((boxes[:, 2:] <= boxes[:, :2]).any(1))[:1]:
            raise PenwatchError(f"{marks[index].origin}: the box lies outside the picture")
        doubtful = np.array([mark.doubtful for mark in marks], bool) & (self.kinds <= SHEEP)
        animals = (self.kinds <= SHEEP) & ~doubtful
        return Example(
            self.name,
            pixels,
            boxes[animals],
            np.eye(SHEEP + 1, len(ACTIVITIES), dtype=np.float32)[self.kinds[animals]],
            boxes[doubtful] if self.labels_animals else EVERYWHERE,
            boxes[self.kinds == AGGRESSION] if self.labels_fights else None,
        )


@contextmanager
def open_sets(paths: Sequence[Path], reading: Reading) -> Iterator[tuple[list[Picture], list[str]]]:
    """The pictures of all the sets, and notes for the user. A zip is unpacked for the while."""
    with ExitStack() as stack:
        pictures, notes = [], []
        for number, path in enumerate(paths, 1):
            if not path.exists():
                raise PenwatchError(f"{path} does not exist")
            if path.suffix.lower() == ".zip":
                root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="penwatch-")))
                folder = Folder(_unzip(path, root), path)
            elif path.is_dir() or path.suffix.lower() in (".json", *YAML_SUFFIXES):
                root = path if path.is_dir() else path.parent
                folder = Folder(root, root)
            else:
                raise PenwatchError(f"{path} is not a folder, a zip, a COCO file or a data.yaml")
            pictures += _understand(folder, _sheets(folder, path, reading), reading.classes, number)
            notes += folder.notes
        yield pictures, notes


def _unzip(path: Path, root: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNZIPPED_BYTES:
                raise PenwatchError(f"{path} holds more than the limit of 20 GiB; unpack it first")
            archive.extractall(root)
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise PenwatchError(f"{path} cannot be unpacked: {error}") from error
    return root


def _sheets(folder: Folder, given: Path, reading: Reading) -> list[Sheet]:
    if not folder.pictures:
        raise PenwatchError(f"{folder.shown_as} holds no pictures; export the set with its images")
    if given.suffix.lower() == ".json":
        return list(read_coco(folder, given))
    found = {
        "yolo": list(label_files(folder)),
        "coco": coco_files(folder),
        "voc": voc_files(folder),
    }
    formats = [name for name, files in found.items() if files and reading.format in (None, name)]
    if not formats:
        raise PenwatchError(
            f"{given} holds no {reading.format or 'YOLO, COCO or Pascal VOC'} labels"
        )
    if len(formats) > 1:
        raise PenwatchError(f"{given} holds {' and '.join(formats)} labels; choose with --format")
    if formats == ["yolo"]:
        return list(read_yolo(folder, reading.names))
    read = read_coco if formats == ["coco"] else read_voc
    return [sheet for path in found[formats[0]] for sheet in read(folder, path)]


def _understand(
    folder: Folder, sheets: list[Sheet], classes: ClassMap, number: int
) -> list[Picture]:
    problems, listed, strange = folder.problems, folder.listed_splits(), set()
    pictures = []
    for sheet in sheets:
        kinds = [_kind(mark, classes) for mark in sheet.marks]
        for mark, kind in zip(sheet.marks, kinds, strict=True):
            left, top, right, bottom = mark.corners
            if not (np.isfinite(mark.corners).all() and left < right and top < bottom):
                problems.append(f"{mark.origin}: the box needs a width and a height above zero")
            if kind is None and mark.name not in strange:
                strange.add(mark.name)
                problems.append(
                    f"{mark.origin}: say what {mark.name!r} means with"
                    f" --class '{mark.name}=MEANING', one of {', '.join(KINDS)}"
                )
        name = folder.relative(sheet.picture)
        split = sheet.split or split_named_in(name.parts[:-1]) or listed.get(name.stem)
        known = np.array([IGNORE if kind is None else kind for kind in kinds], np.int64)
        shown = folder.shown(sheet.picture)
        pictures.append(Picture(replace(sheet, split=split), name.as_posix(), shown, known, number))
    counts = Counter(picture.shown for picture in pictures)
    problems += [f"{name} is labelled twice" for name, count in counts.items() if count > 1]
    if problems:
        more = [f"and {len(problems) - PROBLEMS_SHOWN} more"] * (len(problems) > PROBLEMS_SHOWN)
        raise PenwatchError("; ".join(problems[:PROBLEMS_SHOWN] + more))

    if unlabelled := len(folder.pictures) - len(pictures):
        folder.notes.append(
            f"Pictures in {folder.shown_as} that have no label file were left out: {unlabelled}."
            " An empty label file says that a picture has no sheep."
        )
    used = {kind for picture in pictures for kind in picture.kinds.tolist()} - {IGNORE}
    animals, fights = used != {AGGRESSION}, AGGRESSION in used
    return [replace(p, labels_animals=animals, labels_fights=fights) for p in pictures]


def _kind(mark: Mark, classes: ClassMap) -> int | None:
    kind = classes.get(str(mark.number), kind_of(mark.name, classes))
    if kind != SHEEP:
        return kind
    return min(k for hint in (*mark.hints, "sheep") if (k := kind_of(hint, {})) is not None)
