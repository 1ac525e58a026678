"""Working out when each file of a recording began, from whatever clock the files carry."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import pairwise

from penwatch.errors import PenwatchError
from penwatch.video.file import VideoFile

_DATE_AND_TIME = re.compile(
    r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_ .T]{0,3}| at )"
    r"(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)(?:\d{3})?)?(?!\d)",
    re.IGNORECASE,
)
_UNIX_TIME = re.compile(r"(?<!\d)(1[4-9]\d{8})(?:\d{3})?(?!\d)")
_TIME_OF_DAY = re.compile(r"(?<!\d)([01]\d|2[0-3])([-_.:]?)([0-5]\d)\2([0-5]\d)(?!\d)")
_COUNTER = re.compile(r"(\d{1,9})(?=\D*\.\w+$)")


def place_in_time(files: Sequence[VideoFile]) -> list[float] | None:
    """Each file's start in seconds on some common clock, or None when they have none."""
    if len(files) == 1:
        return [0]
    if starts_s := _by_date_in_name(files):
        return starts_s
    for clock in (_by_creation, _by_stream, _by_time_of_day, _by_counter):
        # These can mislead: an export stamps its files seconds apart. That shows as overlap.
        if len(starts_s := clock(files)) == len(files):
            spans = sorted(zip(starts_s, (file.duration_s for file in files), strict=True))
            if all(b - a > 0.9 * length > 0 for (a, length), (b, _) in pairwise(spans)):
                return starts_s
    return None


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


def _by_date_in_name(files: Sequence[VideoFile]) -> list[float]:
    names = [file.name for file in files]
    times = [time.replace(tzinfo=UTC).timestamp() for time in map(time_in_name, names) if time]
    # In 20270301_0800_part1 and _part2, the time is that of the series.
    series = len(set(times)) == 1 and time_in_name(os.path.commonprefix(names))
    if len(times) < len(files) or series:
        return []
    for (time, name), (next_time, other) in pairwise(sorted(zip(times, names, strict=True))):
        if time == next_time:
            raise PenwatchError(f"{name} and {other} start together; give one camera's files")
    return times


def _by_creation(files: Sequence[VideoFile]) -> list[float]:
    try:
        return [datetime.fromisoformat(file.created or "").timestamp() for file in files]
    except ValueError:
        return []


def _by_stream(files: Sequence[VideoFile]) -> list[float]:
    return [file.clock_s for file in files]


def _by_time_of_day(files: Sequence[VideoFile]) -> list[float]:
    times = _varying_part(files, _TIME_OF_DAY)
    return [3600 * int(time[1]) + 60 * int(time[3]) + int(time[4]) for time in times]


def _by_counter(files: Sequence[VideoFile]) -> list[float]:
    """Numbered pieces of one length, of which some are missing."""
    numbers, length_s = (
        [int(match[1]) for match in _varying_part(files, _COUNTER)],
        files[0].duration_s,
    )
    steps = {after - before for before, after in pairwise(numbers)}
    even = all(abs(file.duration_s - length_s) <= 0.02 * length_s for file in files[:-1])
    return [number * length_s for number in numbers] if even and steps > {1} else []


def _varying_part(files: Sequence[VideoFile], pattern: re.Pattern[str]) -> list[re.Match[str]]:
    """The pattern's match in each name, provided that the names differ in nothing else."""
    if len({pattern.sub("", file.name) for file in files}) > 1:
        return []
    return [match for file in files if (match := pattern.search(file.name))]
