"""What the requests for lists have in common: a span of time."""

from typing import Protocol

from penwatch.errors import PenwatchError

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
