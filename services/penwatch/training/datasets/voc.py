"""Pascal VOC labels: an XML file for each picture. Every box names its class, so none can shift."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from penwatch.activity import main_states
from penwatch.training.classes import AGGRESSION, IGNORE, KINDS, SHEEP
from penwatch.training.datasets.folder import (
    Folder,
    Mark,
    Sheet,
    lines_with,
    read_text,
    stated_size,
)
from penwatch.training.example import NO_BOXES, Example
from penwatch.video.pictures import encode_jpeg

CORNERS = ("xmin", "ymin", "xmax", "ymax")
COLOURS = ("227,176,75", "91,75,154", "47,158,119", "152,161,176", "194,95,0")


def voc_files(folder: Folder) -> list[Path]:
    return [
        path
        for path in folder.ending_in(".xml")
        if "<annotations" not in (text := read_text(path))
        and ("<annotation" in text or folder.picture_for(path, path.name))
    ]


def read_voc(folder: Folder, path: Path) -> Iterator[Sheet]:
    text = read_text(path)
    try:
        root = ElementTree.fromstring(text.rstrip())
    except ElementTree.ParseError as error:
        folder.problems.append(f"{folder.shown(path, error.position[0])}: this is not valid XML")
        return
    # Renaming a pair of files leaves the old name inside, so the file's own name comes first.
    picture = folder.picture_for(path, path.name) or folder.picture_for(
        path, root.findtext("filename", "").strip()
    )
    if not picture:
        folder.problems.append(f"{folder.shown(path)}: its picture is not in the set")
        return
    marks = []
    for item, line in zip(root.findall("object"), lines_with(text, "<object[ >]"), strict=False):
        origin, name = folder.shown(path, line), item.findtext("name", "").strip()
        try:
            corners = [float(item.findtext(f"bndbox/{c}", "").replace(",", ".")) for c in CORNERS]
        except ValueError:
            folder.problems.append(f"{origin}: needs a bndbox with numbers in {', '.join(CORNERS)}")
            continue
        hints = tuple(value.text or "" for value in item.findall("attributes/attribute/value"))
        difficult = item.findtext("difficult", "").strip().lower() in ("1", "true")
        marks.append(Mark(origin, name, tuple(corners), difficult, hints))
    yield Sheet(
        picture, marks, stated_size(root.findtext("size/width"), root.findtext("size/height")), None
    )


def write_voc(examples: Iterable[Example], root: Path) -> int:
    """Write the layout that CVAT imports and LabelImg opens. Names become file names."""
    for name in ("JPEGImages", "Annotations", "ImageSets/Main"):
        (root / name).mkdir(parents=True)
    names = []
    for example in examples:
        names.append(example.name)
        (root / "JPEGImages" / f"{example.name}.jpg").write_bytes(encode_jpeg(example.pixels, 95))
        document = ElementTree.ElementTree(_annotation(example))
        ElementTree.indent(document)
        document.write(root / "Annotations" / f"{example.name}.xml", "utf-8")
    labels = [f"{kind}:{colour}::" for kind, colour in zip(KINDS, COLOURS, strict=False)]
    for name, lines in {
        "ImageSets/Main/default.txt": names,
        "labelmap.txt": ["background:0,0,0::", *labels],
        "classes.txt": KINDS[:IGNORE],
    }.items():
        (root / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return len(names)


def _annotation(example: Example) -> ElementTree.Element:
    def add(parent: ElementTree.Element, tag: str, **fields: object) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag)
        for name, value in fields.items():
            ElementTree.SubElement(element, name).text = str(value)
        return element

    root = add(
        ElementTree.Element(""), "annotation", folder="JPEGImages", filename=f"{example.name}.jpg"
    )
    height, width = example.pixels.shape[:2]
    add(root, "size", width=width, height=height, depth=3)
    fights = NO_BOXES if example.fights is None else example.fights
    rows = [
        *(
            (box, kind, 0)
            for box, kind in zip(example.boxes, main_states(example.activities), strict=True)
        ),
        *((box, AGGRESSION, 0) for box in fights),
        *((box, SHEEP, 1) for box in example.doubtful),
    ]
    for box, kind, difficult in rows:
        left, top, right, bottom = np.clip(box, 0, (width, height) * 2).round().astype(int).tolist()
        if left < right and top < bottom:
            item = add(root, "object", name=KINDS[kind], difficult=difficult)
            add(item, "bndbox", xmin=left, ymin=top, xmax=right, ymax=bottom)
    return root
