"""The files of a data set, and what its readers find in them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path, PureWindowsPath

from penwatch.errors import PenwatchError
from penwatch.video.pictures import PICTURE_SUFFIXES

RUN_FILE = "run.json"
SPLITS = {
    **{"train": "train", "training": "train", "test": "test", "testing": "test"},
    **{"val": "val", "valid": "val", "validation": "val"},
}


@dataclass(frozen=True)
class Mark:
    """One box as its file has it. `hints` are the values of its attributes, as CVAT saves them."""

    origin: str
    name: str
    corners: tuple[float, ...]
    doubtful: bool = False
    hints: tuple[str, ...] = ()
    number: int | None = None


@dataclass(frozen=True)
class Sheet:
    """One picture's marks. They are in a picture of `size`, if known, which YOLO has as (1, 1)."""

    picture: Path
    marks: list[Mark]
    size: tuple[float, float] | None
    split: str | None


@dataclass
class Folder:
    """Readers add to `problems` and go on, so that one run names many bad labels."""

    root: Path
    shown_as: Path
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.files = sorted(_walk(self.root))
        self.pictures = self.ending_in(*PICTURE_SUFFIXES)
        self._by_stem = defaultdict(list)
        for picture in self.pictures:
            self._by_stem[picture.stem.casefold()].append(picture)

    def ending_in(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def relative(self, path: Path) -> Path:
        return path.relative_to(self.root)

    def shown(self, path: Path, line: int | None = None) -> str:
        return str(self.shown_as / self.relative(path)) + (f", line {line}" if line else "")

    def picture_for(self, label: Path, written: str) -> Path | None:
        """Paths in label files are often another machine's, so only their ends are believed."""
        name = PureWindowsPath(written)
        found = self._by_stem.get(name.stem.casefold(), [])
        if len(found) < 2:
            return found[0] if found else None
        own = {*_words(self.relative(label).with_suffix("").parts), *_words(name.parts[:-1])}

        def likeness(picture: Path) -> tuple[bool, bool, int]:
            words = set(_words(self.relative(picture).parts[:-1]))
            return (
                picture == label.parent / name.as_posix(),
                picture.parent == label.parent,
                2 * len(words & own) - len(words - own) + (picture.name == name.name),
            )

        best, second = sorted(found, key=likeness, reverse=True)[:2]
        if likeness(best) == likeness(second):
            raise PenwatchError(
                f"{self.shown(label)} could be about {self.shown(best)} or {self.shown(second)}"
            )
        return best

    def listed_splits(self) -> dict[str, str]:
        """From lists such as train.txt and ImageSets/Main/val.txt, by each picture's stem."""
        splits = defaultdict(set)
        for path in self.ending_in(".txt"):
            if split := SPLITS.get(path.stem.lower()):
                for line in read_text(path).splitlines():
                    name = PureWindowsPath(line.strip())
                    is_file = name.suffix.lower() in PICTURE_SUFFIXES
                    splits[name.stem if is_file else name.name].add(split)
        return {stem: found.pop() for stem, found in splits.items() if len(found) == 1}


def split_named_in(parts: Iterable[str]) -> str | None:
    """As in images/val, valid/images, obj_valid_data and instances_val2017.json."""
    for part in reversed(list(parts)):
        match = re.fullmatch(
            r"(?:obj_|instances_|annotations_)?([a-z]+)(?:\d{4}|_data)?", part.lower()
        )
        if match and match[1] in SPLITS:
            return SPLITS[match[1]]
    return None


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def lines_with(text: str, pattern: str) -> Iterator[int | None]:
    """The line of each match, and then None. JSON and XML parsers do not give lines."""
    line, at = 1, 0
    for match in re.finditer(pattern, text):
        line, at = line + text.count("\n", at, match.start()), match.start()
        yield line
    yield from repeat(None)


def _walk(root: Path) -> Iterator[Path]:
    """Through links, as big sets are often linked in, but not into a run that was saved here."""
    seen = set()
    for place, folders, files in os.walk(root, followlinks=True):
        is_new = (real := os.path.realpath(place)) not in seen
        seen.add(real)
        if is_new and RUN_FILE not in files:
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
            yield from (Path(place, name) for name in files if not name.startswith("."))
        else:
            folders.clear()


def _words(parts: Iterable[str]) -> list[str]:
    return [word for part in parts for word in (part.casefold(), *part.casefold().split("_"))]


def stated_size(width: object, height: object) -> tuple[float, float] | None:
    """LabelImg writes zeros when it could not tell."""
    with suppress(ValueError):
        size = float(str(width)), float(str(height))
        return size if all(0 < side < 1e6 for side in size) else None
    return None
