"""From the paths that a user names to the segments of one recording, each in its place in time."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from penwatch.errors import PenwatchError
from penwatch.video.file import VideoFile
from penwatch.video.placing import place_in_time, time_in_name
from penwatch.video.recording import Segment

VIDEO_SUFFIXES = frozenset(
    [
        ".mp4",
        ".m4v",
        ".mov",
        ".3gp",
        ".mkv",
        ".webm",
        ".avi",
        ".ts",
        ".mts",
        ".m2ts",
        ".mpg",
        ".mpeg",
        ".ps",
        ".flv",
        ".asf",
        ".wmv",
        ".dav",
        ".h264",
        ".264",
        ".h265",
        ".265",
        ".hevc",
        ".mjpeg",
        ".mjpg",
    ]
)


@dataclass(frozen=True)
class Plan:
    segments: list[Segment]
    start: datetime | None
    duration_s: float
    notes: list[str]


def plan_recording(paths: Sequence[Path], leave_out: Collection[Path] = ()) -> Plan:
    """A file that was named must be video. One found in a folder is skipped with a note."""
    files: dict[Path, VideoFile] = {}
    notes = []
    for given in paths:
        found = (
            [p for p in videos_in(given) if p.resolve() not in leave_out]
            if given.is_dir()
            else [given]
        )
        for path in found:
            try:
                with VideoFile(path, printable(path.name)) as file:
                    files[path.resolve()] = file
            except PenwatchError as error:
                if path == given:
                    raise
                notes.append(f"{error}, so it was left out.")
        if not files.keys() & {path.resolve() for path in found}:
            raise PenwatchError(f"{given} holds no video file that can be read")

    starts_s = place_in_time(list(files.values()))
    if starts_s is None:
        segments = [Segment(path, file.name) for path, file in files.items()]
        notes.append("The files carry no start times, so they were joined with no gaps.")
    else:
        placed = sorted(zip(starts_s, files, strict=True))
        segments = [Segment(path, files[path].name, s - placed[0][0]) for s, path in placed]
    duration_s = sum(file.duration_s for file in files.values())
    return Plan(segments, time_in_name(segments[0].name), duration_s, notes)


def printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def videos_in(folder: Path) -> list[Path]:
    """In the order that a person would sort them, with part2 before part10."""
    videos = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")
    ]
    return sorted(
        videos, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower())
    )
