"""The schema as it is now. Each change to it needs a migration in migrations/versions."""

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

from penwatch.storage.rows import ANIMAL_MINUTE, PEN_MINUTE

metadata = MetaData()
_TYPES = {"i": BigInteger, "f": Double, "O": Text}

pen_minutes = Table(
    "pen_minutes",
    metadata,
    Column("camera_id", Text, primary_key=True),
    *(
        Column(name, _TYPES[PEN_MINUTE[name].kind], nullable=False, primary_key=name == "minute")
        for name in PEN_MINUTE.names or ()
    ),
    Column("heat", LargeBinary, nullable=False),
)
animal_minutes = Table(
    "animal_minutes",
    metadata,
    Column("camera_id", Text, primary_key=True),
    *(
        Column(
            name,
            _TYPES[ANIMAL_MINUTE[name].kind],
            nullable=False,
            primary_key=name in ("minute", "run_id", "track_id"),
        )
        for name in ANIMAL_MINUTE.names or ()
    ),
)
disturbed_minutes = Table(
    "disturbed_minutes",
    metadata,
    Column("camera_id", Text, primary_key=True),
    Column("minute", BigInteger, primary_key=True),
    Column("cause", BigInteger, primary_key=True),
    Column("bits", BigInteger, nullable=False),
)
episodes = Table(
    "episodes",
    metadata,
    Column("camera_id", Text, primary_key=True),
    Column("run_id", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in ("track_a", "track_b", "initiator")),
    *(
        Column(name, Double, nullable=False)
        for name in ("start_s", "end_s", "peak_s", "confidence")
    ),
    *(Column(name, Double, nullable=False) for name in ("x_min", "y_min", "x_max", "y_max")),
    Column("seen_in_picture", Boolean, nullable=False),
    Index("episodes_by_time", "camera_id", "start_s"),
)
