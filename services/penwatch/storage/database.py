"""Opening SQLite or PostgreSQL, bringing its schema up to date, and transactions on it."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, inspect, make_url

from penwatch.addresses import is_loopback
from penwatch.errors import PenwatchError, UnavailableError
from penwatch.storage.tables import metadata

BUSY_TIMEOUT_S = 30
POOL: dict[str, Any] = {
    "pool_size": 8,
    "max_overflow": 8,
    "pool_timeout": 20,
    "hide_parameters": True,
}
MIGRATION_LOCK = 0x70656E77
NEWEST_REVISION = max(p.name[:4] for p in Path(__file__).parent.glob("migrations/versions/*.py"))


def postgres_url(given: str, *, plaintext: bool = False) -> URL:
    try:
        url = make_url(given)
    except exc.ArgumentError, ValueError:
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise PenwatchError("database must have the form postgresql://USER:PASSWORD@HOST/NAME")
    defaults = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "20000"}
    if url.host and not (plaintext or is_loopback(url.host)):
        defaults["sslmode"] = "require"
    return url.set(drivername="postgresql+psycopg", query={**defaults, **url.query})


class Database:
    def __init__(self, place: Path | URL) -> None:
        self.name = str(place) if isinstance(place, Path) else f"PostgreSQL at {place.host}"
        self._one_writer: AbstractContextManager[Any] = nullcontext()
        if isinstance(place, Path):
            # SQLite's own waiting sleeps, and is not fair.
            self._engine, self._one_writer = _sqlite(place), threading.Lock()
        else:
            self._engine = create_engine(place, **POOL)
            event.listen(self._engine, "connect", _configure_postgres)
        try:
            self._migrate()
        except exc.DatabaseError as error:
            raise PenwatchError(f"cannot open {self.name}: {error.orig}") from error

    def close(self) -> None:
        self._engine.dispose()

    def ping(self) -> None:
        with self.transaction(writing=False) as connection:
            connection.exec_driver_sql("SELECT 1")

    @contextmanager
    def transaction(self, *, writing: bool, snapshot: bool = False) -> Iterator[Connection]:
        """With `snapshot`, every statement sees the same state, as in SQLite it always does."""
        try:
            with (
                self._one_writer if writing else nullcontext(),
                self._engine.connect() as connection,
            ):
                if connection.dialect.name == "sqlite":
                    # A writer reads first, so it must hold the lock from its first statement.
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
                elif snapshot:
                    connection.execution_options(isolation_level="REPEATABLE READ")
                yield connection
                connection.commit()
        except (exc.DataError, OverflowError) as error:
            raise PenwatchError("the request holds a value that cannot be stored") from error
        except (
            exc.OperationalError,
            exc.InterfaceError,
            exc.InternalError,
            exc.TimeoutError,
        ) as error:
            reason = str(getattr(error, "orig", "it is too busy")).partition("\n")[0]
            raise UnavailableError(f"the database failed: {reason}") from error

    def _migrate(self) -> None:
        with self.transaction(writing=True) as connection:
            if connection.dialect.name == "postgresql":
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
            if inspect(connection).has_table("alembic_version"):
                self._upgrade(connection)
            else:
                _create(connection)

    def _upgrade(self, connection: Connection) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "penwatch.storage:migrations")
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise PenwatchError(f"{self.name} was written by a newer Penwatch") from error


def _create(connection: Connection) -> None:
    """As the migrations would leave it. Each `analyze` makes one, and Alembic is slow to load."""
    metadata.create_all(connection, checkfirst=False)
    connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
    connection.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{NEWEST_REVISION}')")


def _sqlite(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"isolation_level": None, "timeout": BUSY_TIMEOUT_S},
        **POOL,
    )
    event.listen(engine, "connect", lambda link, _: link.execute("PRAGMA journal_mode = WAL"))
    return engine


def _configure_postgres(link: Any, _: object) -> None:
    """A replica that vanishes in mid-transaction must not hold a pen's lock for ever."""
    link.execute("SET idle_in_transaction_session_timeout = '2min'")
    link.commit()
