"""From the paths that a user names to the segments of one recording, each in its place in time."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from penwatch.errors import PenwatchError
from penwatch.video.file import VideoFile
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
_DATE_AND_TIME = re.compile(
    r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_ .T]{0,3}| at )"
    r"(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)(?:\d{3})?)?(?!\d)",
    re.IGNORECASE,
)
_UNIX_TIME = re.compile(r"(?<!\d)(1[4-9]\d{8})(?:\d{3})?(?!\d)")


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
            [p for p in _videos_in(given) if p.resolve() not in leave_out]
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

    durations_s = [file.duration_s for file in files.values()]
    named = [time_in_name(file.name) for file in files.values()]
    starts_s = _starts_s(named, list(files.values()))
    if starts_s is None:
        segments = [Segment(path, file.name) for path, file in files.items()]
        if len(files) > 1:
            notes.append("The files carry no start times, so they were joined with no gaps.")
        return Plan(segments, named[0], sum(durations_s), notes)
    placed = sorted(zip(starts_s, files, strict=True))
    segments = [Segment(path, files[path].name, start_s - placed[0][0]) for start_s, path in placed]
    return Plan(segments, time_in_name(segments[0].name), sum(durations_s), notes)


def time_in_name(name: str) -> datetime | None:
    """The first date and time in a file's name, year first, or else a Unix time."""
    if match := _DATE_AND_TIME.search(name):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
        try:
            return datetime(year, month, day, hour, minute, second)
        except ValueError:
            return None
    match = _UNIX_TIME.search(name)
    return datetime.fromtimestamp(int(match[1]), UTC) if match else None


def printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _videos_in(folder: Path) -> list[Path]:
    """In the order that a person would sort them, with part2 before part10."""
    videos = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")
    ]
    return sorted(
        videos, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower())
    )


def _starts_s(named: list[datetime | None], files: list[VideoFile]) -> list[float] | None:
    """Each file's start by the best clock that all of them carry: name, metadata or stream."""
    by_name = [time.replace(tzinfo=UTC).timestamp() for time in named if time]
    if len(set(by_name)) == len(files):
        return by_name
    if len(by_name) == len(files):
        twins = [
            f.name for f, start in zip(files, by_name, strict=True) if by_name.count(start) > 1
        ]
        raise PenwatchError(
            f"{twins[0]} shares its start time with another file; give one camera's files"
        )
    created = [_created_s(file) for file in files]
    for starts_s in ([s for s in created if s], [file.clock_s for file in files]):
        # Copying or exporting stamps files seconds apart, which shows as overlap.
        spans = sorted(zip(starts_s, (file.duration_s for file in files), strict=False))
        if len(spans) == len(files) and all(
            b - a > 0.9 * length > 0 for (a, length), (b, _) in pairwise(spans)
        ):
            return starts_s
    return None


def _created_s(file: VideoFile) -> float | None:
    try:
        return datetime.fromisoformat(file.created or "").timestamp()
    except ValueError:
        return None
