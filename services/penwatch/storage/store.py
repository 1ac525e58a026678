"""Adding to a camera's history, and reading it back."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Table, bindparam, select
from sqlalchemy.dialects.sqlite import Insert, insert

from penwatch.storage import tables
from penwatch.storage.database import open_database
from penwatch.storage.evidence import Evidence
from penwatch.storage.rows import ANIMAL_MINUTE, DISTURBED_MINUTE, HEAT_GRID, PEN_MINUTE, Minutes
from penwatch.v1.common_pb2 import Episode, Run

CORNERS = ("x_min", "y_min", "x_max", "y_max")
EPISODE_FIELDS = [c.name for c in tables.episodes.c if c.name in Episode.DESCRIPTOR.fields_by_name]


def _upsert(table: Table, merged: Callable[[Any, Any], Any]) -> Insert:
    """`merged(old, new)` gives a column's value where the row exists."""
    statement = insert(table)
    values = {c.name: merged(c, statement.excluded[c.name]) for c in table.c if not c.primary_key}
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=values)


_PUT_PEN = _upsert(tables.pen_minutes, lambda _, new: new)
_PUT_EPISODE = _upsert(tables.episodes, lambda _, new: new)
# Adding works for the bit fields too, as no second is ever added twice.
_ADD_ANIMALS = _upsert(tables.animal_minutes, lambda old, new: old + new)
_ADD_DISTURBED = _upsert(tables.disturbed_minutes, lambda old, new: old.bitwise_or(new))
_GET_PEN = select(tables.pen_minutes).filter_by(
    camera_id=bindparam("camera_id"), minute=bindparam("minute")
)


class Store:
    """A folder with penwatch.db and evidence/ in it."""

    def __init__(self, folder: Path) -> None:
        self._evidence = Evidence(folder / "evidence")
        self._engine = open_database(folder / "penwatch.db")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    def add(
        self,
        run: Run,
        minutes: Iterable[int],
        tally: Callable[[int, int], Minutes],
        episodes: Sequence[Episode],
        disturbed: NDArray[Any],
    ) -> None:
        """One transaction. `tally(minute, covered_bits)` gives what the other seconds add."""
        with self._engine.begin() as connection:
            for minute in minutes:
                key = {"camera_id": run.camera_id, "minute": minute}
                old = connection.execute(_GET_PEN, key).mappings().first()
                new = tally(minute, old["covered_bits"] if old else 0)
                (pen,), heat = _dicts(new.pen, run), new.heat
                if old:
                    most = max(old["most_animals"], pen["most_animals"])
                    pen = (
                        {name: old[name] + pen[name] for name in pen} | key | {"most_animals": most}
                    )
                    heat = heat + _unpack(old["heat"])
                connection.execute(
                    _PUT_PEN, pen | {"heat": zlib.compress(heat.astype("<f4").tobytes(), 1)}
                )
                if len(new.animals):
                    connection.execute(_ADD_ANIMALS, _dicts(new.animals, run))
            if len(disturbed):
                connection.execute(_ADD_DISTURBED, _dicts(disturbed, run))
            for episode in episodes:
                self._put_episode(connection, run, episode)

    def minutes(self, camera_id: str, first: int, last: int) -> Minutes:
        def rows(table: Table, *names: str) -> Iterable[Any]:
            wanted = select(*(table.c[name] for name in names)).order_by(*table.primary_key)
            return connection.execute(
                wanted.where(table.c.camera_id == camera_id, table.c.minute.between(first, last))
            )

        with self._engine.begin() as connection:
            pen, animals, disturbed = (
                np.fromiter(map(tuple, rows(table, *dtype.names or ())), dtype)
                for table, dtype in (
                    (tables.pen_minutes, PEN_MINUTE),
                    (tables.animal_minutes, ANIMAL_MINUTE),
                    (tables.disturbed_minutes, DISTURBED_MINUTE),
                )
            )
            heat = sum(
                (_unpack(row.heat) for row in rows(tables.pen_minutes, "heat")), np.zeros(HEAT_GRID)
            )
        return Minutes(pen, animals, heat, disturbed)

    def episodes(self, camera_id: str, start_s: float, end_s: float) -> list[tuple[str, Episode]]:
        """Those that start in the span, each with its run's id, in time order."""
        column = tables.episodes.c
        query = select(tables.episodes).where(
            column.camera_id == camera_id, column.start_s >= start_s, column.start_s < end_s
        )
        with self._engine.begin() as connection:
            rows = connection.execute(query.order_by(column.start_s, column.id)).mappings().all()
        return [
            (
                row["run_id"],
                Episode(
                    box=[row[name] for name in CORNERS],
                    **{name: row[name] for name in EPISODE_FIELDS},
                ),
            )
            for row in rows
        ]

    def snapshot(self, camera_id: str, run_id: str, episode_id: str) -> bytes:
        return self._evidence.get((camera_id, run_id, episode_id))

    def _put_episode(self, connection: Connection, run: Run, episode: Episode) -> None:
        """An older copy never replaces a newer one, and another run's view of a fight wins."""
        column = tables.episodes.c
        newer = (column.id == episode.id) & (column.end_s > episode.end_s)
        rivals = select(column.id).where(
            column.camera_id == run.camera_id,
            column.start_s < episode.end_s,
            column.end_s > episode.start_s,
            (column.run_id != run.id) | newer,
        )
        if connection.execute(rivals).first():
            return
        row = {name: getattr(episode, name) for name in EPISODE_FIELDS} | dict(
            zip(CORNERS, episode.box, strict=True)
        )
        connection.execute(_PUT_EPISODE, row | {"camera_id": run.camera_id, "run_id": run.id})
        if episode.snapshot:
            self._evidence.put((run.camera_id, run.id, episode.id), episode.snapshot)


def _dicts(rows: NDArray[Any], run: Run) -> list[dict[str, Any]]:
    return [
        dict(zip(rows.dtype.names or (), row, strict=True), camera_id=run.camera_id)
        for row in rows.tolist()
    ]


def _unpack(heat: bytes) -> NDArray[np.float64]:
    return np.frombuffer(zlib.decompress(heat), "<f4").reshape(HEAT_GRID).astype(float)
