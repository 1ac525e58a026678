"""Requests for the welfare service, on disk until it takes them. The file is a stored format."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from google.protobuf.message import Message

from penwatch.days import DAY_S
from penwatch.errors import PenwatchError
from penwatch.v1.evidence_pb2 import PutEvidenceRequest
from penwatch.v1.leases_pb2 import Replica
from penwatch.v1.welfare_pb2 import RecordRequest

FORMAT, SET_ASIDE_S, ROW_BYTES = 1, 7 * DAY_S, 200
SCHEMA = f"""
PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS items (id INTEGER PRIMARY KEY AUTOINCREMENT, state INT, lane INT,
    queued_s REAL, run TEXT, seconds INT, size INT, body BLOB);
CREATE INDEX IF NOT EXISTS items_by_age ON items (state, lane, queued_s);
CREATE INDEX IF NOT EXISTS items_by_run ON items (run, state, lane, queued_s);
CREATE TABLE IF NOT EXISTS lost (seconds INT, evidence INT);
INSERT INTO lost SELECT 0, 0 WHERE NOT EXISTS (SELECT * FROM lost);
PRAGMA user_version = {FORMAT};
"""
COUNT_LOST = "UPDATE lost SET seconds = seconds + ?, evidence = evidence + ?"


class Lane(IntEnum):
    RECORD, STILL, CLIP = range(3)


class State(IntEnum):
    READY = 0
    # Stamped before the registry had told the time, by a clock that looked right, or did not.
    UNCONFIRMED, DOUBTFUL = 1, 2
    # Set aside. What was refused is offered again at each start.
    REFUSED, UNTIMED = 3, 4


# When there is no room: clips, then stills, then what was set aside, and last the oldest seconds.
GIVEN_UP_FIRST = sorted(
    ((state, lane) for state in State for lane in Lane), key=lambda pair: (-pair[1], -pair[0])
)


@dataclass(frozen=True)
class Item:
    id: int
    request: Any


def seconds_in(message: Message) -> int:
    return len({int(frame.start_s) for frame in getattr(message, "frames", ())})


def shifted(message: Any, shift_s: int) -> Any:
    """Moves every time in a request, in place."""
    for field in message.DESCRIPTOR.fields if shift_s else ():
        if field.name in ("time_s", "start_s", "end_s", "peak_s"):
            setattr(message, field.name, getattr(message, field.name) + shift_s)
        elif field.message_type and (field.is_repeated or message.HasField(field.name)):
            value = getattr(message, field.name)
            for part in value if field.is_repeated else [value]:
                shifted(part, shift_s)
    return message


class Spool:
    """Its methods raise sqlite3.Error when the disk is full, and have then changed nothing."""

    def __init__(self, path: Path | str, most_bytes: float) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._most_bytes, self._lock = most_bytes, threading.Lock()
        self._given_up = LRUCache[int, tuple[int, int]](10_000)
        if self._one("PRAGMA user_version") > FORMAT:
            raise PenwatchError(f"{path} was written by a newer Penwatch")
        self._db.executescript(SCHEMA)
        self._bytes = self._one("SELECT total(size) FROM items")
        self._inherited = self._one("SELECT coalesce(max(id), 0) FROM items")
        with self._changing():
            self._give_up("state >= ? AND queued_s < ?", State.REFUSED, time.time() - SET_ASIDE_S)
            self._db.execute(
                "UPDATE items SET state = ? WHERE state = ?", (State.READY, State.REFUSED)
            )

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def put(self, message: Any, state: State) -> None:
        body, is_record = message.SerializeToString(), isinstance(message, RecordRequest)
        lane = Lane.RECORD if is_record else Lane.STILL if message.HasField("still") else Lane.CLIP
        row = (
            state,
            lane,
            time.time(),
            message.run.id,
            seconds_in(message),
            len(body) + ROW_BYTES,
            body,
        )
        with self._changing():
            self._db.execute("INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
            self._bytes += len(body) + ROW_BYTES
            oldest = (
                "id = (SELECT id FROM items WHERE state = ? AND lane = ? ORDER BY queued_s LIMIT 1)"
            )
            for kind in GIVEN_UP_FIRST:
                while self._bytes > self._most_bytes and self._give_up(oldest, *kind):
                    pass

    def give_up_evidence(self) -> bool:
        with self._changing():
            return self._give_up(
                "id IN (SELECT id FROM items WHERE lane > 0 ORDER BY lane DESC, id LIMIT 4)"
            )

    def runs(self, lane: Lane, queued_s: tuple[float, float], limit: int) -> list[str]:
        """Those of the `limit` oldest items that were queued in that span."""
        query = (
            "SELECT run FROM items WHERE state = 0 AND lane = ?"
            " AND queued_s BETWEEN ? AND ? ORDER BY queued_s LIMIT ?"
        )
        with self._lock:
            return list(
                dict.fromkeys(run for (run,) in self._db.execute(query, (lane, *queued_s, limit)))
            )

    def items(self, run: str, lane: Lane, queued_s: tuple[float, float], limit: int) -> list[Item]:
        query = (
            "SELECT id, body FROM items WHERE run = ? AND state = 0 AND lane = ?"
            " AND queued_s BETWEEN ? AND ? ORDER BY queued_s LIMIT ?"
        )
        with self._lock:
            rows = self._db.execute(query, (run, lane, *queued_s, limit)).fetchall()
        return [Item(number, _parsed(lane, body)) for number, body in sorted(rows)]

    def remove(self, items: Sequence[Item]) -> None:
        with self._changing():
            for item in items:
                self._bytes -= self._one("SELECT total(size) FROM items WHERE id = ?", item.id)
                self._db.execute("DELETE FROM items WHERE id = ?", (item.id,))
                # It was given up while it was already on its way.
                if item.id in self._given_up:
                    self._db.execute(COUNT_LOST, self._given_up.pop(item.id))

    def refuse(self, item: Item) -> None:
        with self._changing():
            self._db.execute("UPDATE items SET state = ? WHERE id = ?", (State.REFUSED, item.id))

    def settle(self, shift_s: int) -> None:
        """Our clock has proved that far behind. An earlier process's error cannot be known."""
        with self._changing():
            self._db.execute(
                "UPDATE items SET state = ? WHERE id <= ? AND state IN (?, ?)",
                (
                    State.UNTIMED,
                    self._inherited,
                    State.DOUBTFUL,
                    State.UNCONFIRMED if shift_s else State.DOUBTFUL,
                ),
            )
            self._db.create_function(
                "shifted",
                2,
                lambda lane, body: shifted(_parsed(lane, body), shift_s).SerializeToString(),
            )
            moved = ", body = shifted(lane, body)" * bool(shift_s)
            self._db.execute(f"UPDATE items SET state = 0{moved} WHERE state IN (1, 2)")

    def account(self) -> Replica:
        with self._lock:
            lost = self._db.execute("SELECT * FROM lost").fetchone()
            aside = self._db.execute(
                "SELECT total(seconds), total(lane > 0) FROM items WHERE state >= 3"
            ).fetchone()
            first = "SELECT min(queued_s) FROM items WHERE state = 0 AND lane = ?"
            oldest_s = min(self._one(first, lane) or time.time() for lane in Lane)
            return Replica(
                spool_bytes=round(self._bytes),
                spool_age_s=max(time.time() - oldest_s, 0),
                lost_seconds=lost[0],
                lost_evidence=lost[1],
                set_aside_seconds=round(aside[0]),
                set_aside_evidence=round(aside[1]),
            )

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            before = self._bytes
            try:
                with self._db:
                    yield
            except sqlite3.Error:
                self._bytes = before
                raise

    def _give_up(self, condition: str, *values: object) -> bool:
        rows = self._db.execute(
            f"DELETE FROM items WHERE {condition} RETURNING seconds, lane > 0, size, id", values
        ).fetchall()
        if rows:
            seconds, evidence, size, _ = map(sum, zip(*rows, strict=True))
            self._db.execute(COUNT_LOST, (seconds, evidence))
            self._given_up.update({row[3]: (-row[0], -row[1]) for row in rows})
            self._bytes -= size
        return bool(rows)

    def _one(self, query: str, *values: object) -> Any:
        return self._db.execute(query, values).fetchone()[0]


def _parsed(lane: int, body: bytes) -> Any:
    return (RecordRequest if lane == Lane.RECORD else PutEvidenceRequest).FromString(body)
