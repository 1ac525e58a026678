"""Each animal's place and metres in a minute, who began a fight, and disturbed seconds."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("distance_m", "x_min_s", "y_min_s", "x_max_s", "y_max_s"):
        op.add_column("animal_minutes", Column(name, Double, nullable=False, server_default="0"))
    op.add_column("episodes", Column("initiator", BigInteger, nullable=False, server_default="0"))
    op.create_table(
        "disturbed_minutes",
        Column("camera_id", Text, primary_key=True),
        Column("minute", BigInteger, primary_key=True),
        Column("cause", BigInteger, primary_key=True),
        Column("bits", BigInteger, nullable=False),
    )
