"""The kinds of call that the client makes: single, paged, streamed and resumed."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from penwatch.errors import LimitError, PenwatchError, UnavailableError
from penwatch.runtime.connection import Connection
from penwatch.runtime.contract import methods
from penwatch.runtime.transport import Tls

USUAL_ADDRESS = "127.0.0.1:50051"
CHUNK_BYTES, RESUME_S = 2**20, 1
# A datetime needs a time zone. A number is in Unix seconds.
Time = datetime | float | None


class File(NamedTuple):
    """With no `offset_s` from the recording's start, it follows the file before."""

    path: Path | str
    offset_s: float | None = None


def seconds(given: Time) -> float:
    if isinstance(given, datetime):
        if given.tzinfo is None:
            raise PenwatchError("a datetime needs a time zone")
        return given.timestamp()
    return given or 0


def with_files(kind: Callable[..., Any], options: Any, files: Sequence[File]) -> Iterator[Any]:
    yield kind(options=options)
    for each in files:
        yield kind(
            segment={
                "name": Path(each.path).name.encode(errors="replace").decode(),
                "offset_s": each.offset_s,
            }
        )
        with Path(each.path).open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield kind(data=chunk)


class Calls:
    """By default the address and the token come from PENWATCH_SERVER and PENWATCH_TOKEN."""

    def __init__(
        self, address: str | None = None, token: str | None = None, tls: Tls | None = None
    ) -> None:
        address = address or os.environ.get("PENWATCH_SERVER") or USUAL_ADDRESS
        self._secret = (token or os.environ.get("PENWATCH_TOKEN", "")).strip()
        self._connection = Connection(address, tls or Tls())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def call(self, request: Any) -> Any:
        """Any request of penwatch.v1 that has a single response."""
        if (method := methods()[type(request)]).gives_stream:
            raise PenwatchError(f"{method.name} gives a stream, so use stream() and not call()")
        return self._connection.call(request, self._secret)

    def stream(self, request: Any) -> Generator[Any]:
        """Any request that has a stream of responses."""
        return self._connection.stream(methods()[type(request)], request, self._secret)

    def _exchange(self, kind: type[Any], requests: Iterable[Any]) -> Generator[Any]:
        return self._connection.stream(methods()[kind], requests, self._secret)

    def _pages(self, request: Any, field: str) -> Iterator[Any]:
        while True:
            page = self.call(request)
            yield from getattr(page, field)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _resumed(self, request: Any, field: str) -> Iterator[Any]:
        """Once it has been answered, it goes on after any break, from its cursor if it has one."""
        answered = False
        while True:
            try:
                for response in self.stream(request):
                    answered = True
                    if hasattr(response, "cursor"):
                        request.cursor = response.cursor
                    if response.HasField(field):
                        yield response
            except UnavailableError, LimitError:
                if not answered or self._connection.is_closed:
                    raise
            time.sleep(RESUME_S)
