"""Time in which an animal was seen by a detector that tells no activity."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("animal_minutes", Column("unknown_s", Double, nullable=False, server_default="0"))
    op.add_column(
        "animal_minutes", Column("unknown_bits", BigInteger, nullable=False, server_default="0")
    )
