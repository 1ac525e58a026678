"""The database and the evidence files, and the tables as one transaction sees them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection

from penwatch.errors import NotFoundError
from penwatch.storage import tables
from penwatch.storage.database import Database, postgres_url
from penwatch.storage.files import Files
from penwatch.storage.history import History
from penwatch.storage.records import Documents, Rows
from penwatch.v1.alerts_pb2 import Alert
from penwatch.v1.common_pb2 import Pen
from penwatch.v1.evidence_pb2 import Evidence
from penwatch.v1.history_pb2 import PenScore
from penwatch.v1.leases_pb2 import Replica
from penwatch.v1.registry_pb2 import Camera, Farm
from penwatch.v1.tokens_pb2 import Token
from penwatch.v1.webhooks_pb2 import Webhook

NEW_PEN = {"latest_s": 0, "late_s": 0, "due_s": 0, "judged_s": 0, "live": b""}


class Tables:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.farms = Documents(connection, tables.farms, Farm)
        self.pens = Documents(connection, tables.pens, Pen)
        self.cameras = Documents(connection, tables.cameras, Camera)
        self.replicas = Documents(connection, tables.replicas, Replica)
        self.tokens = Documents(connection, tables.tokens, Token)
        self.webhooks = Documents(connection, tables.webhooks, Webhook)
        self.alerts = Documents(connection, tables.alerts, Alert)
        self.evidence = Documents(connection, tables.evidence, Evidence)
        self.scores = Documents(connection, tables.scores, PenScore)
        self.pen_states = Rows(connection, tables.pen_states)
        self.episodes = Rows(connection, tables.episodes)
        self.changes = Rows(connection, tables.changes)
        self.periods = Rows(connection, tables.periods)
        self.pictures = Rows(connection, tables.pictures)
        self.counters = Rows(connection, tables.counters)
        self.events = Rows(connection, tables.events)
        self.outbox = Rows(connection, tables.outbox)
        self.passes = Rows(connection, tables.passes)
        self.jobs = Rows(connection, tables.jobs)

    def history(self, pen_id: str) -> History:
        return History(self._connection, pen_id)

    def lock_pen(self, pen_id: str) -> Any:
        """Its row of pen_states. Pens are locked before the farm's counter, never after it."""
        state = self.pen_states.first(pen_id=pen_id, lock=True)
        if not (state and state.registered):
            raise NotFoundError(f"there is no pen {pen_id[:200]!r}")
        return state

    def lock_recording(self, name: str) -> None:
        self.pen_states.add(pen_id=name, registered=False, **NEW_PEN)
        self.pen_states.first("pen_id", pen_id=name, lock=True)

    def discard_evidence(self, **where: Any) -> None:
        """It is gone for readers at once, and its file follows when retention next runs."""
        self.evidence.update({"stored_s": 0, "wanted": "", "kept": False}, **where)


class Store:
    """`folder` holds penwatch.db and evidence/, unless they have places of their own."""

    def __init__(
        self, folder: Path, database: str = "", evidence: str = "", *, plaintext: bool = False
    ) -> None:
        if not (database and evidence):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        self.files = Files(evidence or folder / "evidence", plaintext=plaintext)
        self.database = Database(
            postgres_url(database, plaintext=plaintext) if database else folder / "penwatch.db"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @contextmanager
    def reading(self) -> Iterator[Tables]:
        with self.database.transaction(writing=False) as connection:
            yield Tables(connection)

    @contextmanager
    def writing(self) -> Iterator[Tables]:
        with self.database.transaction(writing=True) as connection:
            yield Tables(connection)

    def claim(self, job: str, now_s: float, every_s: float) -> bool:
        """Whether this replica is the one to do a periodic job now."""
        with self.writing() as db:
            due = {"due_s": now_s + every_s}
            return db.jobs.add(name=job, **due) or any(
                # The second is for a clock that has been set back.
                db.jobs.update(due, name=job, due_s=span)
                for span in (slice(None, now_s), slice(now_s + 2 * every_s, None))
            )
