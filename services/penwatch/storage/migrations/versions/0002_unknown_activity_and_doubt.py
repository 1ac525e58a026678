"""For each animal's minute: time seen with no activity, and doubt about who it is."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name, kind in (
        ("unknown_s", Double),
        ("unknown_bits", BigInteger),
        ("identity_doubt", Double),
    ):
        op.add_column("animal_minutes", Column(name, kind, nullable=False, server_default="0"))
