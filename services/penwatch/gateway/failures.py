"""Each error as HTTP tells it."""

from typing import NamedTuple

from starlette.exceptions import HTTPException

from penwatch import errors

STATUSES: dict[type[Exception], int] = {
    errors.PenwatchError: 400,
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.ExpiredError: 410,
    errors.LimitError: 429,
    errors.InternalError: 500,
    errors.UnavailableError: 503,
}
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "5"},
}


class Failure(NamedTuple):
    status: int
    detail: str
    headers: dict[str, str]


def failure_of(error: Exception) -> Failure:
    if isinstance(error, HTTPException):
        return Failure(error.status_code, error.detail, dict(error.headers or {}))
    if not isinstance(error, errors.PenwatchError):
        return Failure(500, "the request failed; the server's log has the cause", {})
    status = next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES)
    detail = str(error)[:2000].encode(errors="replace").decode()
    return Failure(status, detail, HEADERS.get(status, {}))
