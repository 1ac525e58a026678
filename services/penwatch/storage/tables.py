"""The schema as it is now. Each change to it needs a migration in migrations/versions.

A `body` is a protobuf message, and the columns beside it are what it is looked up by.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from penwatch.storage.rows import PEN_MINUTE

metadata = MetaData()
_TYPES: dict[str, Any] = {
    "int": BigInteger,
    "real": Double,
    "text": Text,
    "flag": Boolean,
    "blob": LargeBinary,
}


def _table(name: str, key: str, *indexes: str, **names_by_type: str) -> Table:
    columns = {
        column: Column(
            column,
            _TYPES[kind],
            nullable=False,
            primary_key=column in key.split(),
            autoincrement=False,
        )
        for kind, names in names_by_type.items()
        for column in names.split()
    }
    in_key = [columns.pop(column) for column in key.split()]
    by = (Index(f"{name}_by_{index.split()[0]}", *index.split()) for index in indexes)
    return Table(name, metadata, *in_key, *columns.values(), *by)


def _of_pen_minute(kind: str) -> str:
    return " ".join(name for name in PEN_MINUTE.names or () if PEN_MINUTE[name].kind == kind)


# What was seen. A recording that belongs to no pen is stored as a pen of its own.
pen_minutes = _table(
    "pen_minutes",
    "pen_id minute",
    text="pen_id",
    int=_of_pen_minute("i"),
    real=_of_pen_minute("f"),
    blob="heat animals",
)
disturbed_minutes = _table(
    "disturbed_minutes", "pen_id minute cause", text="pen_id", int="minute cause bits"
)
episodes = _table(
    "episodes",
    "pen_id run_id id",
    "pen_id start_s",
    "farm_id start_s",
    text="pen_id run_id id farm_id",
    int="track_a track_b initiator",
    flag="seen_in_picture",
    real="start_s end_s peak_s confidence x_min y_min x_max y_max",
)
# Whoever changes a pen's history or alerts locks its row here. `live` is its newest frame.
pen_states = _table(
    "pen_states",
    "pen_id",
    text="pen_id",
    flag="registered",
    real="latest_s late_s due_s judged_s",
    blob="live",
)
# Quarters of an hour that have changed since they were last judged.
changes = _table("changes", "pen_id quarter", text="pen_id", int="quarter version")

# What was made of it.
periods = _table(
    "periods",
    "pen_id step start_s",
    "farm_id step start_s",
    text="pen_id farm_id",
    int="step start_s size_bytes",
    blob="body heat",
)
scores = _table("scores", "id", "farm_id", text="id farm_id", blob="body")
alerts = _table(
    "alerts",
    "id",
    "farm_id start_s",
    "pen_id start_s",
    "state",
    "held_s",
    text="id farm_id pen_id",
    int="kind state label",
    real="start_s seen_s held_s",
    blob="body",
)
# With a `stored_s` of zero, evidence only waits for its file to be deleted.
evidence = _table(
    "evidence",
    "id",
    "farm_id time_s",
    "pen_id time_s",
    "stored_s",
    "wanted",
    text="id farm_id pen_id wanted",
    int="kind size_bytes",
    flag="kept",
    real="time_s stored_s",
    blob="body",
)
pictures = _table(
    "pictures", "id", text="id", real="time_s checked_s", int="strikes", blob="body view"
)

# Who is told.
counters = _table("counters", "farm_id", text="farm_id", int="number")
events = _table(
    "events",
    "farm_id number",
    "time_ms",
    text="farm_id pen_id kind",
    int="number time_ms",
    blob="body",
)
webhooks = _table(
    "webhooks",
    "id",
    text="id farm_id last_error",
    int="given_up failures",
    real="due_s",
    blob="body sealed",
)
outbox = _table(
    "outbox",
    "webhook_id number",
    text="webhook_id",
    int="number attempts",
    real="created_s due_s",
    blob="body",
)

# The registry.
farms = _table("farms", "id", text="id", blob="body")
pens = _table("pens", "id", "farm_id", text="id farm_id", blob="body")
cameras = _table(
    "cameras",
    "id",
    "farm_id",
    "pen_id",
    "owner",
    text="id farm_id pen_id site source owner revision",
    real="changed_s watched_until_s",
    blob="body sealed status",
)
replicas = _table("replicas", "id", text="id site", real="seen_s", blob="body token")
tokens = _table("tokens", "id", "hash", text="id hash", blob="body")
# Sessions and sign-in links, by the hash of their secret.
passes = _table("passes", "hash", "token_id", text="hash token_id", real="expires_s")
jobs = _table("jobs", "name", text="name", real="due_s")
