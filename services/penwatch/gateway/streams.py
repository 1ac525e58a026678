"""Responses that are made bit by bit, each in a thread of its own that ends with its client."""

import asyncio
import json
import math
import threading
from collections.abc import Callable, Coroutine, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

import anyio
import structlog
from anyio.streams.memory import MemoryObjectSendStream
from fastapi import Response
from starlette.types import Receive, Scope, Send

from penwatch.errors import PenwatchError, UnavailableError
from penwatch.gateway.calls import Calls
from penwatch.gateway.failures import failure_of
from penwatch.gateway.messages import as_json
from penwatch.runtime.guard import Line
from penwatch.v1.capture_pb2 import UploadOptions, UploadRequest

EVENTS = "text/event-stream"
# Proxies close a connection that says nothing for long.
QUIET_S = 15
GONE = (anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.EndOfStream)
Producer = Callable[[Line, Iterator[bytes]], Generator[str]]


class Streamed(Response):
    """The status waits for the first piece, so that a refusal still gets its own."""

    def __init__(
        self,
        produce: Producer,
        secret: str,
        media_type: str,
        headers: Mapping[str, str] | None = None,
        *,
        takes_body: bool = False,
    ) -> None:
        self.status_code, self.media_type, self.background = 200, media_type, None
        self.init_headers({"X-Accel-Buffering": "no", **(headers or {})})
        self._produce, self._takes_body = produce, takes_body
        self._ended, self._enders = threading.Event(), list[Callable[[], Any]]()
        self._line = Line(secret, lambda: not self._ended.is_set(), self._when_ended)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        made, pieces = anyio.create_memory_object_stream[str | Exception | None]()
        received, chunks = anyio.create_memory_object_stream[bytes | None](4)
        loop = asyncio.get_running_loop()

        def wait(step: Coroutine[Any, Any, Any]) -> Any:
            return asyncio.run_coroutine_threadsafe(step, loop).result()

        def body() -> Iterator[bytes]:
            try:
                yield from iter(lambda: wait(chunks.receive()), None)
            except GONE:
                raise UnavailableError("the body was cut off") from None

        def pump() -> None:
            last = None
            try:
                with closing(self._produce(self._line, body())) as produced:
                    for piece in produced:
                        wait(made.send(piece))
            except Exception as error:
                last = error
            if not self._ended.is_set():
                with suppress(*GONE):
                    wait(made.send(last))

        listener = asyncio.create_task(self._listen(receive, received))
        listener.add_done_callback(lambda _: made.close())
        threading.Thread(target=pump, name="stream", daemon=True).start()
        try:
            with pieces, chunks, received, suppress(anyio.EndOfStream):
                await self._answer(pieces.receive, send)
        finally:
            listener.cancel()
            self._ended.set()
            for end in self._enders:
                end()

    async def _listen(self, receive: Receive, body: MemoryObjectSendStream[bytes | None]) -> None:
        """Until the client hangs up."""
        with suppress(*GONE):
            while (message := await receive())["type"] == "http.request":
                if self._takes_body:
                    await body.send(message.get("body", b""))
                    if not message.get("more_body"):
                        await body.send(None)

    async def _answer(self, next_piece: Callable[[], Any], send: Send) -> None:
        started, events = False, self.media_type == EVENTS
        while True:
            piece: str | Exception | None = ":\n\n"
            with anyio.move_on_after(
                QUIET_S if events and (started or not self._takes_body) else math.inf
            ):
                piece = await next_piece()
            if isinstance(piece, Exception) and not (started and events):
                # Once it has started, the broken connection tells that the file is not whole.
                raise piece
            if not started:
                started = True
                await send(
                    {"type": "http.response.start", "status": 200, "headers": self.raw_headers}
                )
            more = isinstance(piece, str)
            text = _error_event(piece) if isinstance(piece, Exception) else piece or ""
            await send({"type": "http.response.body", "body": text.encode(), "more_body": more})
            if not more:
                return

    def _when_ended(self, end: Callable[[], Any]) -> None:
        self._enders.append(end)
        if self._ended.is_set():
            end()


def _error_event(error: Exception) -> str:
    status, detail, _ = failure_of(error)
    if not isinstance(error, PenwatchError):
        structlog.get_logger().error("a stream failed", exc_info=error)
    return f"event: error\ndata: {json.dumps({'status': status, 'detail': detail})}\n\n"


def as_events(responses: Generator[Any]) -> Generator[str]:
    with closing(responses):
        for response in responses:
            cursor = getattr(response, "cursor", "")
            yield f"id: {cursor}\n" * bool(cursor) + f"data: {as_json(response)}\n\n"


def uploading(
    calls: Calls, options: UploadOptions, name: str, headers: Mapping[str, str], secret: str
) -> Streamed:
    """The request's body is one video file, which goes on to ingest as it arrives."""
    options.total_bytes = int(headers.get("content-length", 0))

    def requests(body: Iterable[bytes]) -> Iterator[UploadRequest]:
        yield UploadRequest(options=options)
        yield UploadRequest(segment={"name": name})
        yield from (UploadRequest(data=chunk) for chunk in body)

    def produce(line: Line, body: Iterator[bytes]) -> Generator[str]:
        return as_events(calls.stream(UploadRequest, requests(body), line))

    return Streamed(produce, secret, EVENTS, takes_body=True)
