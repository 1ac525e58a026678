"""Minute totals for pens and animals, and episodes."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, LargeBinary, PrimaryKeyConstraint, Text

revision = "0001"
down_revision = None


def _columns(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names.split()]


def upgrade() -> None:
    op.create_table(
        "pen_minutes",
        *_columns(Text, "camera_id"),
        *_columns(BigInteger, "minute covered_bits most_animals"),
        *_columns(Double, "observed_s view_moving_s lying_together_s score_s"),
        *_columns(LargeBinary, "heat"),
        PrimaryKeyConstraint("camera_id", "minute"),
    )
    op.create_table(
        "animal_minutes",
        *_columns(Text, "camera_id run_id"),
        *_columns(BigInteger, "minute track_id standing_bits lying_bits eating_bits"),
        *_columns(Double, "standing_s lying_s eating_s distance_px distance_body_lengths"),
        PrimaryKeyConstraint("camera_id", "minute", "run_id", "track_id"),
    )
    op.create_table(
        "episodes",
        *_columns(Text, "camera_id run_id id"),
        *_columns(BigInteger, "track_a track_b"),
        *_columns(Double, "start_s end_s peak_s confidence x_min y_min x_max y_max"),
        *_columns(Boolean, "seen_in_picture"),
        PrimaryKeyConstraint("camera_id", "run_id", "id"),
    )
    op.create_index("episodes_by_time", "episodes", ["camera_id", "start_s"])
