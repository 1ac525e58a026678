"""Tracks from a file: MOTChallenge rows, or the tracks.csv that `analyze` writes."""

from itertools import groupby
from pathlib import Path

import numpy as np

from penwatch import mot
from penwatch.activity import ACTIVITIES
from penwatch.errors import PenwatchError
from penwatch.frames import Frame
from penwatch.user_table import plain, read_table

ANALYSED = ("time_s", "track_id", "x_min", "y_min", "x_max", "y_max")
USUAL_NAMES = ("gt/gt.txt", "tracks.csv")


def find_tracks(folder: Path) -> Path | None:
    return next((folder / name for name in USUAL_NAMES if (folder / name).is_file()), None)


def read_tracks(folder: Path, path: Path | None = None, fps: float | None = None) -> list[Frame]:
    """Rows with a score of 0, which stand for no sighting, are left out."""
    if not (path := path or find_tracks(folder)):
        raise PenwatchError(f"{folder} holds neither {' nor '.join(USUAL_NAMES)}")
    if path.name.lower() == "tracks.csv":
        frames = _analysed(path)
    else:
        rows = mot.read_rows(path)
        if not len(rows := rows[rows[:, mot.SCORE] > 0]):
            raise PenwatchError(f"{path} holds no row with a score above 0")
        frames = list(mot.frames_of(rows, mot.read_info(folder, fps).fps))
    for frame in frames:
        ids = frame.track_ids.tolist()
        if len(set(ids)) < len(ids) or not all(0 <= track < 2**31 for track in ids):
            raise PenwatchError(
                f"{path}: at {frame.time_s:g} s, each box needs a track id of its own"
            )
    return frames


def _analysed(path: Path) -> list[Frame]:
    table = sorted(
        [*map(row.number, ANALYSED), *(plain(row.text("activity")) == name for name in ACTIVITIES)]
        for row in read_table(path, ANALYSED)
    )
    frames = []
    for index, (time_s, group) in enumerate(groupby(table, lambda row: row[0])):
        rows = np.array(list(group))
        seen = (rows[:, 2:6], np.ones(len(rows)), rows[:, 6:])
        frames.append(
            Frame(index, time_s, time_s, time_s, *seen, track_ids=rows[:, 1].astype(np.int64))
        )
    return frames
