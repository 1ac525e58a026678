"""COCO labels: one JSON file for many pictures, with boxes as x, y, width and height in pixels."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from penwatch.errors import PenwatchError
from penwatch.training.datasets.folder import (
    Folder,
    Mark,
    Sheet,
    lines_with,
    read_text,
    split_named_in,
    stated_size,
)


def coco_files(folder: Folder) -> list[Path]:
    return [
        path
        for path in folder.ending_in(".json")
        if '"annotations"' in (text := read_text(path)) or '"categories"' in text
    ]


def read_coco(folder: Folder, path: Path) -> Iterator[Sheet]:
    text = read_text(path)
    try:
        document = json.loads(text)
        names = {str(category["id"]): str(category["name"]) for category in document["categories"]}
        images = {
            str(image["id"]): (image, str(image["file_name"])) for image in document["images"]
        }
        annotations = list(document["annotations"])
    except json.JSONDecodeError as error:
        raise PenwatchError(f"{folder.shown(path, error.lineno)}: {error.msg}") from error
    except (KeyError, TypeError) as error:
        raise PenwatchError(
            f"{folder.shown(path)} needs images with id and file_name, categories with id and"
            " name, and annotations"
        ) from error
    if len(images) < len(document["images"]) or len(names) < len(document["categories"]):
        raise PenwatchError(f"{folder.shown(path)} gives two images or two categories the same id")

    marks: dict[str, list[Mark]] = {image_id: [] for image_id in images}
    for index, (row, line) in enumerate(
        zip(annotations, lines_with(text, '"bbox"'), strict=False), 1
    ):
        origin = f"{folder.shown(path, line)}, annotation {index}"
        try:
            marks[str(row["image_id"])].append(_mark(origin, row, names))
        except (KeyError, TypeError, ValueError, AttributeError):
            folder.problems.append(
                f"{origin}: needs a known image_id and category_id, and a bbox of four numbers"
            )
    split = split_named_in([path.stem])
    for image_id, (image, name) in images.items():
        if picture := folder.picture_for(path, name):
            yield Sheet(
                picture,
                marks[image_id],
                stated_size(image.get("width"), image.get("height")),
                split,
            )
        else:
            folder.problems.append(f"{folder.shown(path)}: the picture {name} is not in the set")


def _mark(origin: str, row: Any, names: dict[str, str]) -> Mark:
    x, y, width, height = map(float, row["bbox"])
    hints = tuple(map(str, (row.get("attributes") or {}).values()))
    name, is_crowd = names[str(row["category_id"])], str(row.get("iscrowd")) in ("1", "True")
    return Mark(origin, name, (x, y, x + width, y + height), is_crowd, hints)
