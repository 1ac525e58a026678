"""The days and times of day of a farm, or of a recording."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from penwatch.errors import PenwatchError

HOUR_S, DAY_S = 3600, 86_400


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def zone_names() -> list[str]:
    return sorted(_zone_names().values())


def zone_name(given: str) -> str:
    if name := _zone_names().get(given.strip().lower().replace(" ", "_")):
        return name
    raise PenwatchError(f"a time zone is a name such as Europe/London, not {given[:60]!r}")


@dataclass(frozen=True)
class Days:
    """A recording's days are those of UTC, with its clock at zero at `origin_s` after midnight."""

    zone: tzinfo = UTC
    origin_s: float = 0

    @classmethod
    def of(cls, time_zone: str) -> Days:
        return cls(ZoneInfo(time_zone))

    def local(self, time_s: float) -> datetime:
        return datetime.fromtimestamp(time_s + self.origin_s, self.zone)

    def iso(self, time_s: float) -> str:
        return self.local(time_s).isoformat(timespec="seconds")

    def aware(self, given: datetime) -> datetime:
        """A wall time that the clocks' change left out, or repeated, is refused."""
        if given.tzinfo:
            return given
        first, second = (given.replace(tzinfo=self.zone, fold=fold) for fold in (0, 1))
        if first.utcoffset() != second.utcoffset():
            raise PenwatchError(
                f"the clocks changed around {given.isoformat()}; write"
                f" {first.isoformat()} or {second.isoformat()}"
            )
        return first

    def hour_and_minute(self, time_s: float) -> str:
        return f"{self.local(time_s):%H:%M}"

    def earlier(self, time_s: float, days: int) -> float:
        """The same time on the wall clock."""
        return (self.local(time_s) - timedelta(days)).timestamp() - self.origin_s

    def at(self, day: date, after_midnight_s: float = 0) -> float:
        wall = datetime.combine(day, time(), self.zone) + timedelta(seconds=after_midnight_s)
        return wall.timestamp() - self.origin_s

    def daily(self, times_of_day_s: Iterable[int], start_s: float, end_s: float) -> list[float]:
        """Those times on each day of the span, and on the days before and after it."""
        dates = list(self._dates(start_s - DAY_S, end_s + DAY_S))
        return [self.at(day, time_s) for time_s in times_of_day_s for day in dates]

    def days(self, start_s: float, end_s: float) -> Iterator[tuple[int, int]]:
        """The start and end of each that the span touches."""
        for day in self._dates(start_s, end_s):
            first, after = round(self.at(day)), round(self.at(day + timedelta(1)))
            if first < min(after, end_s):
                yield first, after

    def hours(self, start_s: float, end_s: float) -> Iterator[tuple[int, int]]:
        """They count from midnight, which in some zones is not on the hour in UTC."""
        for first, after in self.days(start_s, end_s):
            for hour in range(first, min(after, math.ceil(end_s)), HOUR_S):
                if min(hour + HOUR_S, after) > start_s:
                    yield hour, min(hour + HOUR_S, after)

    def _dates(self, start_s: float, end_s: float) -> Iterator[date]:
        first, last = self.local(start_s).date(), self.local(end_s).date()
        return (first + timedelta(n) for n in range((last - first).days + 1))
