"""Calls to the services on behalf of an HTTP client. Each passes the guard, as over gRPC."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any

from penwatch.errors import UnavailableError
from penwatch.runtime.contract import Method, methods
from penwatch.runtime.guard import Guard, Line
from penwatch.runtime.switchboard import Handler, Switchboard
from penwatch.storage.records import LARGEST_PAGE


@dataclass(frozen=True)
class Calls:
    board: Switchboard
    guard: Guard

    def call(self, request: Any, secret: str) -> Any:
        method = methods()[type(request)]
        return self.guard.call(method, self._handler(method), request, Line(secret))

    def stream(self, kind: type[Any], given: Any, line: Line) -> Generator[Any]:
        method = methods()[kind]
        return self.guard.stream(method, self._handler(method), given, line)

    def every(self, request: Any, field: str, secret: str) -> Iterator[Any]:
        """The items of all pages."""
        request.page_size = LARGEST_PAGE
        while True:
            page = self.call(request, secret)
            yield from getattr(page, field)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _handler(self, method: Method) -> Handler:
        def missing(*_: object) -> None:
            raise UnavailableError(f"this gateway was started without --{method.role} HOST:PORT")

        return self.board.handlers.get(method, missing)
