"""Reading and writing one table within a transaction.

A keyword argument is a condition on the column of that name: equal to a value, in a list, or
within a slice. None is no condition.
"""

import base64
import json
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, Protocol

from google.protobuf.message import Message
from sqlalchemy import Connection, Table, bindparam, delete, func, select, tuple_, update
from sqlalchemy.sql.operators import eq, ge, in_op, lt

from penwatch.errors import NotFoundError, PenwatchError
from penwatch.names import farm_of, pen_of

PAGE_SIZE, LARGEST_PAGE = 500, 1000
# Conditions without their values: a column's name, an operator and the value's SQL type for each.
# Building a statement costs about as much as running it, so each is built once for its shape.
Shape = tuple[tuple[str, Any, Any], ...]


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
    except ValueError, TypeError, OverflowError, RecursionError:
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


def _conditions(table: Table, shape: Shape) -> list[Any]:
    return [
        operator(
            table.c[name], bindparam(f"where_{place}", type_=kind, expanding=operator is in_op)
        )
        for place, (name, operator, kind) in enumerate(shape)
    ]


@lru_cache(1000)
def _select(
    table: Table, columns: str, order: str, shape: Shape, limit: int | None, lock: bool
) -> Any:
    column = table.c
    wanted = [column[name] for name in columns.split()] or list(column)
    keys = (column[name[1:]].desc() if name[0] == "-" else column[name] for name in order.split())
    query = select(*wanted).where(*_conditions(table, shape)).order_by(*keys).limit(limit)
    return query.with_for_update() if lock else query


@cache
def _change(verb: Any, table: Table, shape: Shape) -> Any:
    return verb(table).where(*_conditions(table, shape))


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
        shape, values = self._split(where)
        query = _select(self._table, columns, order, shape, limit, lock)
        return self._connection.execute(query, values).all()

    def first(self, columns: str = "", **how: Any) -> Any:
        """None when there is none."""
        return next(iter(self.select(columns, limit=1, **how)), None)

    def totals(self, by: str, of: str = "", **where: Any) -> dict[Any, int]:
        """For each value of a column, the sum of another, or else the number of rows."""
        column = self._table.c
        query = select(column[by], func.sum(column[of]) if of else func.count()).group_by(
            column[by]
        )
        shape, values = self._split(where)
        rows = self._connection.execute(query.where(*_conditions(self._table, shape)), values)
        return {key: int(total) for key, total in rows}

    def page(self, request: Paged, order: str, **where: Any) -> tuple[Sequence[Any], str]:
        """`order` must tell all rows apart, and go one way."""
        (shape, values), size = self._split(where), page_size(request)
        query = _select(self._table, "", order, shape, size + 1, False)
        keys = [self._table.c[name.lstrip("-")] for name in order.split()]
        if request.page_token:
            reached = tuple(
                page_position(request.page_token, [key.type.python_type for key in keys])
            )
            query = query.where(
                tuple_(*keys) < reached if "-" in order else tuple_(*keys) > reached
            )
        rows = self._connection.execute(query, values).all()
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
        shape, given = self._split(where)
        statement = _change(update, self._table, shape)
        return self._connection.execute(statement, {**values, **given}).rowcount

    def delete(self, **where: Any) -> int:
        shape, values = self._split(where)
        return self._connection.execute(_change(delete, self._table, shape), values).rowcount

    def _split(self, where: Mapping[str, Any]) -> tuple[Shape, dict[str, Any]]:
        tests: list[tuple[str, Any, Any]] = []
        for name, value in where.items():
            if isinstance(value, slice):
                tests += [(name, ge, value.start), (name, lt, value.stop)]
            else:
                tests.append((name, in_op if isinstance(value, list) else eq, value))
        tests = [test for test in tests if test[2] is not None]
        shape = tuple(
            (name, operator, self._table.c[name].type.coerce_compared_value(operator, value))
            for name, operator, value in tests
        )
        return shape, {f"where_{place}": test[2] for place, test in enumerate(tests)}


class Documents[M: Message](Rows):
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
