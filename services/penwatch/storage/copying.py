"""Copying a whole store into an empty one, of either kind: a backup, a restore or a move."""

from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import insert, select

from penwatch.errors import ConflictError
from penwatch.storage.store import Store
from penwatch.storage.tables import jobs, metadata

ROWS_AT_ONCE = 500


def copy_store(source: Store, target: Store) -> tuple[int, int]:
    """The source may be in use. Gives the number of rows and of files.

    The rows are those of one instant. The files go before them, so that a copy which was broken
    off leaves an empty database, and again after them for those that came meanwhile.
    """
    tables = [table for table in metadata.sorted_tables if table is not jobs]
    with target.database.transaction(writing=False) as connection:
        if any(connection.execute(select(table).limit(1)).first() for table in tables):
            raise ConflictError(f"{target.database.name} is not empty")
    copied, count = _copy_files(source, target, set()), 0
    with (
        source.database.transaction(writing=False, snapshot=True) as reader,
        target.database.transaction(writing=True) as writer,
    ):
        for table in tables:
            query = select(table).execution_options(yield_per=ROWS_AT_ONCE)
            for rows in reader.execute(query).mappings().partitions():
                writer.execute(insert(table), [dict(row) for row in rows])
                count += len(rows)
    return count, len(copied | _copy_files(source, target, copied))


def _copy_files(source: Store, target: Store, done: set[str]) -> set[str]:
    def copy(name: str) -> None:
        if data := source.files.get(name):
            target.files.put(name, data)

    names = set(source.files.names()) - done
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(copy, names))
    return names
