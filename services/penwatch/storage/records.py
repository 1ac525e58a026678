"""Reading and writing one table within a transaction.

A keyword argument is a condition on the column of that name: equal to a value, in a list, or
within a slice. None is no condition.
"""

import base64
import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, Generic, Protocol, TypeVar

from google.protobuf.message import Message
from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, tuple_, update

from penwatch.errors import NotFoundError, PenwatchError
from penwatch.names import farm_of, pen_of

PAGE_SIZE, LARGEST_PAGE = 500, 1000
M = TypeVar("M", bound=Message)


class Paged(Protocol):
    page_size: int
    page_token: str


def page_size(request: Paged) -> int:
    return min(request.page_size or PAGE_SIZE, LARGEST_PAGE)


def page_token(position: Sequence[Any]) -> str:
    return base64.urlsafe_b64encode(json.dumps(list(position)).encode()).decode()


def page_position(token: str, types: Sequence[type]) -> list[Any]:
    try:
        return [
            kind(value)
            for kind, value in zip(types, json.loads(base64.urlsafe_b64decode(token)), strict=True)
        ]
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise PenwatchError("page_token is not one that this call gave out") from None


@cache
def _insert(dialect: str, table: Table, replaced: tuple[str, ...], added: str) -> Any:
    statement = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    values = {name: statement.excluded[name] for name in replaced if not table.c[name].primary_key}
    if added:
        values[added] = table.c[added] + statement.excluded[added]
    if values:
        return statement.on_conflict_do_update(index_elements=table.primary_key, set_=values)
    return statement.on_conflict_do_nothing().execution_options(preserve_rowcount=True)


class Rows:
    def __init__(self, connection: Connection, table: Table) -> None:
        self._connection, self._table = connection, table

    def select(
        self,
        columns: str = "",
        *,
        order: str = "",
        limit: int | None = None,
        lock: bool = False,
        **where: Any,
    ) -> Sequence[Any]:
        """`columns` and `order` are names with spaces between. A - before one sorts down."""
        query = self._query(columns, order, where).limit(limit)
        return self._connection.execute(query.with_for_update() if lock else query).all()

    def first(self, columns: str = "", **how: Any) -> Any:
        """None when there is none."""
        return next(iter(self.select(columns, limit=1, **how)), None)

    def totals(self, by: str, of: str = "", **where: Any) -> dict[Any, int]:
        """For each value of a column, the sum of another, or else the number of rows."""
        column = self._table.c
        query = select(column[by], func.sum(column[of]) if of else func.count()).group_by(
            column[by]
        )
        return {
            key: int(total)
            for key, total in self._connection.execute(query.where(*self._conditions(where)))
        }

    def page(self, request: Paged, order: str, **where: Any) -> tuple[Sequence[Any], str]:
        """`order` must tell all rows apart, and go one way."""
        query, size = self._query("", order, where), page_size(request)
        keys = [self._table.c[name.lstrip("-")] for name in order.split()]
        if request.page_token:
            reached = tuple(
                page_position(request.page_token, [key.type.python_type for key in keys])
            )
            query = query.where(
                tuple_(*keys) < reached if "-" in order else tuple_(*keys) > reached
            )
        rows = self._connection.execute(query.limit(size + 1)).all()
        more = len(rows) > size
        return rows[:size], page_token(
            [getattr(rows[size - 1], k.name) for k in keys]
        ) if more else ""

    def add(self, **values: Any) -> bool:
        """Unless its key is taken."""
        statement = _insert(self._connection.dialect.name, self._table, (), "")
        return self._connection.execute(statement, values).rowcount > 0

    def put(self, *rows: Mapping[str, Any], adding: str = "") -> None:
        """Each replaces the row with its key, except that the column `adding` is added to."""
        if rows:
            statement = _insert(self._connection.dialect.name, self._table, tuple(rows[0]), adding)
            self._connection.execute(statement, rows)

    def update(self, values: Mapping[str, Any], **where: Any) -> int:
        statement = update(self._table).where(*self._conditions(where)).values(values)
        return self._connection.execute(statement).rowcount

    def delete(self, **where: Any) -> int:
        return self._connection.execute(
            delete(self._table).where(*self._conditions(where))
        ).rowcount

    def _query(self, columns: str, order: str, where: Mapping[str, Any]) -> Any:
        column = self._table.c
        wanted = [column[name] for name in columns.split()] or list(column)
        keys = (
            column[name[1:]].desc() if name[0] == "-" else column[name] for name in order.split()
        )
        return select(*wanted).where(*self._conditions(where)).order_by(*keys)

    def _conditions(self, where: Mapping[str, Any]) -> list[ColumnElement[bool]]:
        found: list[ColumnElement[bool]] = []
        for name, value in where.items():
            column = self._table.c[name]
            if isinstance(value, slice):
                found += [column >= value.start] if value.start is not None else []
                found += [column < value.stop] if value.stop is not None else []
            elif value is not None:
                found.append(column.in_(value) if isinstance(value, list) else column == value)
        return found


class Documents(Rows, Generic[M]):
    """A table whose `body` is a message with an id."""

    def __init__(self, connection: Connection, table: Table, message: type[M]) -> None:
        super().__init__(connection, table)
        self._message = message

    def parsed(self, row: Any) -> M:
        return self._message.FromString(row.body)

    def all(self, **how: Any) -> list[M]:
        return [self.parsed(row) for row in self.select("body", **how)]

    def find(self, id: str) -> M | None:
        return next(iter(self.all(id=id)), None)

    def row(self, id: str, *, lock: bool = False) -> Any:
        if not (row := self.first(id=id, lock=lock)):
            raise NotFoundError(f"there is no {self._message.DESCRIPTOR.name.lower()} {id[:200]!r}")
        return row

    def get(self, id: str, *, lock: bool = False) -> M:
        return self.parsed(self.row(id, lock=lock))

    def store(self, message: M, **columns: Any) -> None:
        """A column that is not given comes from the id, from the message, or from the old row."""
        path = columns.get("id") or message.id  # type: ignore[attr-defined]
        known = {"id": path, "farm_id": farm_of(path), "pen_id": pen_of(path)} | {
            field.name: getattr(message, field.name)
            for field in message.DESCRIPTOR.fields
            if not field.message_type
        }
        values = {n: v for n, v in known.items() if n in self._table.c} | columns
        values["body"] = message.SerializeToString()
        if len(values) == len(self._table.c):
            self.put(values)
        elif not self.update(values, id=path):
            blanks = {column.name: column.type.python_type() for column in self._table.c}
            self.put(blanks | values)


def under(parent_id: str) -> dict[str, Any]:
    """The condition for what belongs to a farm, or to a pen."""
    return {"pen_id" if "/" in parent_id else "farm_id": parent_id}
