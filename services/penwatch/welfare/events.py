"""Each farm's numbered events, from which every replica serves the same streams.

The farm's counter stays locked until the event is committed, so numbers become visible in order.
"""

import re
import threading
import time
from collections.abc import Iterator
from typing import Any

from cachetools import TTLCache, cached

from penwatch.caller import Caller
from penwatch.errors import ExpiredError, PenwatchError
from penwatch.names import farm_of
from penwatch.storage.scopes import within
from penwatch.storage.store import Store, Tables

EPISODES, NOTICES = "episode", "notice"
POLL_S, QUIET_S, AT_ONCE = 0.1, 10, 200


def emit(db: Tables, farm_id: str, pen_id: str, kind: str, body: bytes, now_s: float) -> int:
    db.counters.put({"farm_id": farm_id, "number": 1}, adding="number")
    number: int = db.counters.first(farm_id=farm_id).number
    db.events.add(
        farm_id=farm_id,
        number=number,
        time_ms=round(1000 * now_s),
        pen_id=pen_id,
        kind=kind,
        body=body,
    )
    return number


class Events:
    """A cursor is an event's number and time. The time shows if a restore reused the number."""

    def __init__(self, store: Store) -> None:
        self._store = store
        # However many are listening, the database is asked once.
        self._newest = cached(TTLCache(1, POLL_S), condition=threading.Condition())(
            self._read_counters
        )

    def follow(
        self, parent_id: str, kind: str, cursor: str, caller: Caller
    ) -> Iterator[tuple[str, Any]]:
        """Cursors, each with a row of that kind in the farm, or with None."""
        farm_id, spoke_s = farm_of(parent_id), time.monotonic()
        with self._store.reading() as db:
            within(db, parent_id)
            number, cursor = _position(db, farm_id, cursor)
        yield cursor, None
        while True:
            caller.check()
            rows: Any = ()
            if self._newest().get(farm_id, 0) > number:
                with self._store.reading() as db:
                    rows = db.events.select(
                        farm_id=farm_id,
                        number=slice(number + 1, None),
                        order="number",
                        limit=AT_ONCE,
                    )
                if not rows or rows[0].number != number + 1:
                    raise _expired()
            for row in rows:
                number, cursor = row.number, f"{row.number}-{row.time_ms}"
                if row.kind == kind:
                    yield cursor, row
            if time.monotonic() - spoke_s > QUIET_S:
                spoke_s = time.monotonic()
                yield cursor, None
            time.sleep(POLL_S * (len(rows) < AT_ONCE))

    def _read_counters(self) -> dict[str, int]:
        with self._store.reading() as db:
            return dict(map(tuple, db.counters.select("farm_id number")))


def _position(db: Tables, farm_id: str, cursor: str) -> tuple[int, str]:
    if cursor and not re.fullmatch(r"[0-9]{1,15}-[0-9]{1,15}", cursor):
        raise PenwatchError("the cursor is not one that a stream gave out")
    newest = counter.number if (counter := db.counters.first(farm_id=farm_id)) else 0
    number = int(cursor.partition("-")[0]) if cursor else newest
    row = db.events.first(
        "number time_ms", farm_id=farm_id, number=slice(number, None), order="number"
    )
    if row and row.number == number:
        if cursor not in ("", found := f"{number}-{row.time_ms}"):
            raise _expired()
        return number, found
    # Its own event may have gone, so long as none after it has.
    if (row.number if row else newest + 1) != number + 1:
        raise _expired()
    return number, cursor or f"{number}-0"


def _expired() -> ExpiredError:
    return ExpiredError("the cursor has expired; list what you missed, and watch again without one")
