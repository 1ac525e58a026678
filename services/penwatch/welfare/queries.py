"""What the requests for lists have in common: a farm or a pen, and a span of time."""

from typing import Any, Protocol

from penwatch.errors import PenwatchError
from penwatch.storage.records import under
from penwatch.storage.store import Tables

END_OF_TIME_S = 1e11


class Spanning(Protocol):
    start_s: float
    end_s: float


def span_of(request: Spanning, usual_end_s: float = END_OF_TIME_S) -> slice:
    start_s, end_s = request.start_s, request.end_s or usual_end_s
    if not 0 <= start_s < end_s <= END_OF_TIME_S:
        raise PenwatchError(
            f"a span needs 0 <= start_s < end_s in seconds, not {start_s} and {end_s}"
        )
    return slice(start_s, end_s)


def within(db: Tables, parent_id: str) -> dict[str, Any]:
    """A misspelt id is an error, and not an empty list."""
    (db.pens if "/" in parent_id else db.farms).row(parent_id)
    return under(parent_id)
