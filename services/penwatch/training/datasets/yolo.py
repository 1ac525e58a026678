"""YOLO labels: for each picture a text file of `class x y width height`, in shares of its size."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from penwatch.errors import PenwatchError
from penwatch.text_rows import split_row
from penwatch.training.classes import YAML_SUFFIXES, read_names
from penwatch.training.datasets.folder import Folder, Mark, Sheet, read_text


def label_files(folder: Folder) -> dict[Path, Path]:
    """The picture of each label file that has one."""
    pairs = {path: folder.picture_for(path, path.name) for path in folder.ending_in(".txt")}
    return {label: picture for label, picture in pairs.items() if picture}


def read_yolo(folder: Folder, names_file: Path | None) -> Iterator[Sheet]:
    lists = [
        path
        for path in folder.files
        if path.suffix.lower() in (*YAML_SUFFIXES, ".names", ".labels")
        or path.name.lower() == "classes.txt"
    ]

    @cache
    def names_for(place: Path) -> dict[int, str]:
        """From the nearest list: LabelImg keeps one in each folder, and their orders can differ."""
        if names_file:
            return read_names(names_file)
        for here in (place, *place.parents):
            found = {
                path: names for path in lists if path.parent == here if (names := read_names(path))
            }
            if len({str(sorted(names.items())).casefold() for names in found.values()}) > 1:
                files = " and ".join(map(folder.shown, found))
                raise PenwatchError(f"{files} list different classes; choose one with --names")
            if found:
                return found.popitem()[1]
        raise PenwatchError(
            f"{folder.shown(place)} has YOLO labels but no data.yaml, obj.names or classes.txt,"
            " and the order of the classes is never guessed; give it with --names FILE"
        )

    has_keypoints = any("kpt_shape" in read_text(path) for path in lists)
    labels = label_files(folder)
    places = {label.parent for label in labels}
    strays = [
        path
        for path in folder.ending_in(".txt")
        if path.parent in places and path not in labels and path not in lists
    ]
    if strays := [path for path in strays if re.match(r"\s*\d+\s+[\d.]", read_text(path))]:
        folder.notes.append(
            f"Label files with no picture were left out: {len(strays)},"
            f" such as {folder.shown(strays[0])}."
        )
    for label, picture in labels.items():
        marks, names = [], names_for(label.parent)
        for line, text in enumerate(read_text(label).splitlines(), 1):
            if fields := split_row(text):
                origin = folder.shown(label, line)
                try:
                    marks.append(_mark(origin, fields[:5] if has_keypoints else fields, names))
                except ValueError as error:
                    folder.problems.append(f"{origin}: {error}")
        yield Sheet(picture, marks, (1, 1), None)


def _mark(origin: str, fields: list[str], names: dict[int, str]) -> Mark:
    try:
        number, *values = map(float, fields)
    except ValueError:
        raise ValueError(f"expected numbers, and found {' '.join(fields)[:60]!r}") from None
    if not number.is_integer() or int(number) not in names:
        raise ValueError(
            f"class {fields[0]} is not among the {len(names)} listed, which start at 0"
        )
    # A sixth field is a score or a track id. More, in pairs, are an outline.
    if len(values) in (4, 5):
        x, y, width, height = values = values[:4]
        corners = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    elif len(values) >= 6 and len(values) % 2 == 0:
        points = np.reshape(values, (-1, 2))
        corners = (*points.min(0), *points.max(0))
    else:
        raise ValueError(
            f"expected a class, x, y, width and height, and found {len(fields)} fields"
        )
    if max(values) > 1.1:
        raise ValueError(f"{max(values):g} is not a share of the picture, from 0 to 1")
    return Mark(origin, names[int(number)], corners, number=int(number))
