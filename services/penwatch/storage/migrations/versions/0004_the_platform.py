"""The registry, alerts and rollups. A minute's animals move into one column of that minute."""

from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

from penwatch.storage.packing import pack_animals
from penwatch.storage.rows import ANIMAL_MINUTE

revision = "0004"
down_revision = "0003"
TYPES: dict[str, Any] = {
    "int": sa.BigInteger,
    "real": sa.Double,
    "text": sa.Text,
    "flag": sa.Boolean,
    "blob": sa.LargeBinary,
}


def _create(name: str, key: str, *indexes: str, **names_by_type: str) -> None:
    columns = [
        sa.Column(column, TYPES[kind], nullable=False, autoincrement=False)
        for kind, names in sorted(names_by_type.items(), key=lambda pair: pair[0] == "blob")
        for column in names.split()
    ]
    op.create_table(name, *columns, sa.PrimaryKeyConstraint(*key.split()))
    _index(name, *indexes)


def _index(name: str, *indexes: str) -> None:
    for index in indexes:
        op.create_index(f"{name}_by_{index.split()[0]}", name, index.split())


def _pack_animal_minutes() -> None:
    link = op.get_bind()
    op.add_column(
        "pen_minutes", sa.Column("animals", sa.LargeBinary, nullable=False, server_default="")
    )
    here = "camera_id = :camera AND minute = :minute"
    read = sa.text(
        f"SELECT {', '.join(ANIMAL_MINUTE.names or ())} FROM animal_minutes WHERE {here}"
        " ORDER BY run_id, track_id"
    )
    write = sa.text(f"UPDATE pen_minutes SET animals = :animals WHERE {here}")
    for camera, minute in link.execute(sa.text("SELECT camera_id, minute FROM pen_minutes")).all():
        key = {"camera": camera, "minute": minute}
        rows = np.fromiter(map(tuple, link.execute(read, key)), ANIMAL_MINUTE)
        link.execute(write, key | {"animals": pack_animals(rows)})
    op.drop_table("animal_minutes")


# fmt: off
def upgrade() -> None:
    _pack_animal_minutes()
    op.drop_index("episodes_by_time")
    for name in ("pen_minutes", "disturbed_minutes", "episodes"):
        op.alter_column(name, "camera_id", new_column_name="pen_id")
    op.add_column("episodes", sa.Column("farm_id", sa.Text, nullable=False, server_default=""))
    _index("episodes", "pen_id start_s", "farm_id start_s")

    _create("pen_states", "pen_id",
            text="pen_id", flag="registered", real="latest_s late_s due_s judged_s", blob="live")
    _create("changes", "pen_id quarter", text="pen_id", int="quarter version")
    _create("periods", "pen_id step start_s", "farm_id step start_s",
            text="pen_id farm_id", int="step start_s size_bytes", blob="body heat")
    _create("scores", "id", "farm_id", text="id farm_id", blob="body")
    _create("alerts", "id", "farm_id start_s", "pen_id start_s", "state", "held_s",
            text="id farm_id pen_id", int="kind state label", real="start_s seen_s held_s",
            blob="body")
    _create("evidence", "id", "farm_id time_s", "pen_id time_s", "stored_s", "wanted",
            text="id farm_id pen_id wanted", int="kind size_bytes", flag="kept",
            real="time_s stored_s", blob="body")
    _create("pictures", "id", text="id", real="time_s checked_s", int="strikes", blob="body view")
    _create("counters", "farm_id", text="farm_id", int="number")
    _create("events", "farm_id number", "time_ms",
            text="farm_id pen_id kind", int="number time_ms", blob="body")
    _create("webhooks", "id",
            text="id farm_id last_error", int="given_up failures", real="due_s", blob="body sealed")
    _create("outbox", "webhook_id number",
            text="webhook_id", int="number attempts", real="created_s due_s", blob="body")
    _create("farms", "id", text="id", blob="body")
    _create("pens", "id", "farm_id", text="id farm_id", blob="body")
    _create("cameras", "id", "farm_id", "pen_id", "owner",
            text="id farm_id pen_id site source owner revision", real="changed_s watched_until_s",
            blob="body sealed status")
    _create("replicas", "id", text="id site", real="seen_s", blob="body token")
    _create("tokens", "id", "hash", text="id hash", blob="body")
    _create("passes", "hash", "token_id", text="hash token_id", real="expires_s")
    _create("jobs", "name", text="name", real="due_s")
