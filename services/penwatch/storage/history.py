"""Adding to a pen's minutes and episodes, and reading them back."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, literal, select

from penwatch.storage import packing, tables
from penwatch.storage.records import Rows
from penwatch.storage.rows import DISTURBED_MINUTE, PEN_MINUTE, WHOLE_MINUTE, Minutes
from penwatch.v1.common_pb2 import Episode

CORNERS = ("x_min", "y_min", "x_max", "y_max")
EPISODE_FIELDS = [c.name for c in tables.episodes.c if c.name in Episode.DESCRIPTOR.fields_by_name]
PEN_FIELDS = PEN_MINUTE.names or ()
QUARTER_MINUTES = 15
# No fight lasts this long, so a search for those that overlap a span need not look further back.
LONGEST_EPISODE_S = 6 * 3600
# What a minute's row and its index take beside the two blobs.
ROW_BYTES = 200


def episode_of(row: Any) -> Episode:
    return Episode(
        box=[getattr(row, name) for name in CORNERS],
        **{name: getattr(row, name) for name in EPISODE_FIELDS},
    )


class History:
    """Of one pen. Whoever writes must hold the pen's lock."""

    def __init__(self, connection: Connection, pen_id: str) -> None:
        self._connection, self._key = connection, dict[str, Any](pen_id=pen_id)
        self._minutes, self._disturbed, self._episodes, self._changes = (
            Rows(connection, table)
            for table in (
                tables.pen_minutes,
                tables.disturbed_minutes,
                tables.episodes,
                tables.changes,
            )
        )

    def covered_bits(self, minute: int) -> int:
        row = self._minutes.first("covered_bits", minute=minute, **self._key)
        return row.covered_bits if row else 0

    def add(self, minute: int, tally: Callable[[int], Minutes]) -> None:
        """`tally(covered_bits)` gives what the other seconds of the minute add."""
        old = self._minutes.first(minute=minute, **self._key)
        new = tally(old.covered_bits if old else 0)
        pen, animals, heat = (
            dict(zip(PEN_FIELDS, new.pen[0].tolist(), strict=True)),
            new.animals,
            new.heat,
        )
        if not pen["covered_bits"]:
            return
        if old:
            most = max(old.most_animals, pen["most_animals"])
            pen = {name: getattr(old, name) + pen[name] for name in pen}
            pen |= {"minute": minute, "most_animals": most}
            animals = packing.added_animals(
                packing.unpack_animals([minute], [old.animals]), animals
            )
            heat = heat + packing.summed_heat([old.heat])
        blobs = {
            "animals": packing.pack_animals(animals, rounded=pen["covered_bits"] == WHOLE_MINUTE),
            "heat": packing.pack_heat(heat),
        }
        self._minutes.put(self._key | pen | blobs)

    def add_disturbed(self, rows: NDArray[Any]) -> None:
        for minute, cause, bits in rows.tolist():
            key = self._key | {"minute": minute, "cause": cause}
            old = self._disturbed.first("bits", **key)
            self._disturbed.put(key | {"bits": bits | (old.bits if old else 0)})

    def minutes(self, start_s: float, end_s: float) -> Minutes:
        """Every minute that the span touches."""
        where: dict[str, Any] = self._key | {"minute": _minutes_of(start_s, end_s)}
        rows = self._minutes.select(
            " ".join([*PEN_FIELDS, "heat", "animals"]), order="minute", **where
        )
        pen = np.fromiter((tuple(row)[:-2] for row in rows), PEN_MINUTE)
        disturbed = self._disturbed.select("minute cause bits", order="minute cause", **where)
        return Minutes(
            pen,
            packing.unpack_animals(pen["minute"].tolist(), (row.animals for row in rows)),
            packing.summed_heat(row.heat for row in rows),
            np.fromiter(map(tuple, disturbed), DISTURBED_MINUTE),
        )

    def size_bytes(self, start_s: float, end_s: float) -> int:
        column, span = tables.pen_minutes.c, _minutes_of(start_s, end_s)
        size = func.sum(func.length(column.heat) + func.length(column.animals) + ROW_BYTES)
        query = (
            select(size)
            .filter_by(**self._key)
            .where(column.minute.between(span.start, span.stop - 1))
        )
        return int(self._connection.scalar(query) or 0)

    def first_s(self) -> float | None:
        row = self._minutes.first("minute", order="minute", **self._key)
        return 60 * row.minute if row else None

    def episodes(self, start_s: float, end_s: float) -> list[tuple[str, Episode]]:
        """Those that start in the span, each with its run's id, in time order."""
        rows = self._episodes.select(order="start_s id", start_s=slice(start_s, end_s), **self._key)
        return [(row.run_id, episode_of(row)) for row in rows]

    def overlapping(self, episode: Episode) -> list[tuple[str, Episode]]:
        near = slice(episode.start_s - LONGEST_EPISODE_S, episode.end_s)
        rows = self._episodes.select(start_s=near, end_s=slice(episode.start_s, None), **self._key)
        return [(row.run_id, episode_of(row)) for row in rows if row.end_s > episode.start_s]

    def put_episode(self, farm_id: str, run_id: str, episode: Episode) -> None:
        row = {name: getattr(episode, name) for name in EPISODE_FIELDS}
        corners = dict(zip(CORNERS, episode.box, strict=True))
        self._episodes.put(self._key | row | corners | {"run_id": run_id, "farm_id": farm_id})

    def delete(self, start_s: float, end_s: float) -> float:
        """Every minute that the span touches. Gives the time that had been observed in them."""
        span = _minutes_of(start_s, end_s)
        where: dict[str, Any] = self._key | {"minute": span}
        observed_s = sum(row.observed_s for row in self._minutes.select("observed_s", **where))
        self._minutes.delete(**where)
        self._disturbed.delete(**where)
        self._episodes.delete(start_s=slice(60 * span.start, 60 * span.stop), **self._key)
        return observed_s

    def mark_changed(self, minutes: Sequence[int]) -> None:
        quarters = sorted({minute // QUARTER_MINUTES for minute in minutes})
        self._changes.put(
            *(self._key | {"quarter": q, "version": 1} for q in quarters), adding="version"
        )

    def mark_span_changed(self, start_s: float, end_s: float) -> None:
        """As far as there are minutes in it."""
        column, span = tables.pen_minutes.c, _minutes_of(start_s, end_s)
        quarter = column.minute // literal(QUARTER_MINUTES, literal_execute=True)
        query = (
            select(quarter)
            .filter_by(**self._key)
            .where(column.minute.between(span.start, span.stop - 1))
        )
        self.mark_changed([QUARTER_MINUTES * q for q in self._connection.scalars(query.distinct())])


def _minutes_of(start_s: float, end_s: float) -> slice:
    return slice(math.floor(start_s / 60), math.ceil(end_s / 60))
