"""Counting HTTP requests, and giving each an id."""

import time
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from penwatch.runtime.metrics import HTTP_REQUESTS, HTTP_SECONDS
from penwatch.runtime.trace import REQUEST_HEADER, received_trace, trace


class Observed:
    """ASGI middleware. No part of an address becomes a label, as a link's key is in it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        for code in ("200", "500", "503"):
            HTTP_REQUESTS.labels(code)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        trace.set(ours := received_trace(Headers(scope=scope)))
        began_s, answered = time.perf_counter(), False

        def count(status: int) -> None:
            HTTP_REQUESTS.labels(int(status)).inc()
            HTTP_SECONDS.observe(time.perf_counter() - began_s)

        async def sending(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                MutableHeaders(scope=message)[REQUEST_HEADER] = ours.request_id
                count(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, sending)
        except Exception:
            if not answered:
                count(HTTPStatus.INTERNAL_SERVER_ERROR)
            raise
