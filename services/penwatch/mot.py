"""MOTChallenge folders: seqinfo.ini, and text files with a row for each box."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from penwatch.activity import ACTIVITIES
from penwatch.boxes import Floats, sizes
from penwatch.errors import PenwatchError
from penwatch.frames import MOST_ANIMALS, Frame
from penwatch.text_rows import split_row

FRAME, ID, BOX, SCORE, KIND = 0, 1, slice(2, 6), 6, 7
LAST_FRAME = 10**9
LONGEST_EMPTY_S = 2


@dataclass(frozen=True)
class SequenceInfo:
    """`size` is the picture's width and height, or zeros if they are not stated."""

    fps: float
    size: tuple[int, int]


def read_info(folder: Path, fps: float | None) -> SequenceInfo:
    path = folder / "seqinfo.ini"
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    stated = {
        key.lower(): value for key, value in re.findall(r"(?m)^\s*(\w+)\s*[=:]([^#;\n]*)", text)
    }

    def number(key: str) -> float:
        value = stated.get(key.lower(), "").strip().strip("\"'") or "0"
        if not re.fullmatch(r"\d+([.,]\d+)?", value):
            raise PenwatchError(f"{path}: {key} must be a number, not {value!r}")
        return float(value.replace(",", "."))

    if not (fps := fps or number("frameRate")):
        raise PenwatchError(f"{path} does not give a frameRate, so give it with --fps")
    return SequenceInfo(fps, (round(number("imWidth")), round(number("imHeight"))))


def read_rows(path: Path, *, kinds: bool = False) -> Floats:
    """(n, 7) rows of frame, id, corners and score, in frame order. No score, or -1, counts as 1.

    With `kinds`, an eighth column holds the class that a file of truth gives.
    """
    if not path.is_file():
        raise PenwatchError(f"{path} does not exist")
    rows: list[tuple[float, ...]] = []
    for line, text in enumerate(
        path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1
    ):
        fields = split_row(text)
        # Titles and a header may come before the first row.
        if not fields or (not rows and not fields[0][:1].isdecimal()):
            continue
        try:
            frame, track, x, y, width, height, score = map(float, [*fields, "1"][:7])
            kind = [abs(float(fields[KIND])) if len(fields) > KIND else 1] if kinds else []
        except ValueError:
            raise PenwatchError(
                f"{path}, line {line}: expected frame, id, left, top, width, height and score"
            ) from None
        if not (frame.is_integer() and 0 <= frame < LAST_FRAME):
            raise PenwatchError(f"{path}, line {line}: {fields[0]} is not a frame number")
        if not (math.isfinite(track + x + y + width + height) and min(width, height) > 0):
            raise PenwatchError(
                f"{path}, line {line}: the box needs a width and a height above zero"
            )
        if not (score == -1 or 0 <= score <= 1):
            raise PenwatchError(f"{path}, line {line}: a score must be from 0 to 1, not {score:g}")
        rows.append((frame, track, x, y, x + width, y + height, abs(score), *kind))
    if not rows:
        raise PenwatchError(f"{path} holds no rows")
    table = np.array(rows)
    return table[table[:, FRAME].argsort(kind="stable")]


def frames_of(rows: Floats, fps: float) -> Iterator[Frame]:
    """A frame with no rows is an empty picture. After two seconds of those, more change nothing."""
    numbers, starts = np.unique(rows[:, FRAME].astype(int), return_index=True)
    ends = [*numbers[1:], numbers[-1] + 1]
    for number, end, group in zip(numbers.tolist(), ends, np.split(rows, starts[1:]), strict=True):
        if len(group) > MOST_ANIMALS:
            raise PenwatchError(
                f"frame {number} has {len(group)} boxes; the limit is {MOST_ANIMALS}"
            )
        for index in range(number, min(end, number + 1 + math.ceil(LONGEST_EMPTY_S * fps))):
            seen, time_s = group if index == number else group[:0], (index - 1) / fps
            unknown = np.zeros((len(seen), len(ACTIVITIES)))
            found, ids = (seen[:, BOX], seen[:, SCORE], unknown), seen[:, ID].astype(np.int64)
            yield Frame(index, time_s, time_s, index / fps, *found, track_ids=ids)


def rows_of(frame: Frame) -> Floats:
    return np.column_stack(
        [np.full(len(frame.scores), frame.index), frame.track_ids, frame.boxes, frame.scores]
    )


def write_rows(rows: Floats, path: Path) -> None:
    rows = rows[np.lexsort((rows[:, ID], rows[:, FRAME]))]
    table = np.column_stack([rows[:, :4], sizes(rows[:, BOX]), rows[:, SCORE]])
    np.savetxt(path, table, "%d,%d,%.1f,%.1f,%.1f,%.1f,%.3f,-1,-1,-1")
