"""From an HTTP request to its gRPC method, and back."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Generator
from contextlib import closing
from functools import reduce
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from penwatch.errors import PenwatchError
from penwatch.gateway.calls import Calls
from penwatch.gateway.messages import as_json, body_of, fill, json_object
from penwatch.gateway.rest.openapi import document
from penwatch.gateway.rest.routes import PREFIX, Route, routes
from penwatch.gateway.streams import EVENTS, Streamed, as_events, uploading
from penwatch.runtime.guard import Line, bearer_secret
from penwatch.v1.history_pb2 import ExportCsvRequest

LARGEST_BODY = 16 * 2**20
JSON = "application/json"


def rest_routes(calls: Calls) -> APIRouter:
    router, by_path = APIRouter(prefix=PREFIX), defaultdict[str, dict[str, Route]](dict)
    for route in routes():
        by_path[route.path][route.verb] = route
    # One for each path, so that a 405 names all of its verbs.
    for path, by_verb in by_path.items():
        router.add_api_route(path, _endpoint(calls, by_verb), methods=list(by_verb))

    @router.get("/openapi.json")
    def openapi() -> Response:
        return Response(document(), media_type=JSON)

    return router


def _endpoint(calls: Calls, by_verb: dict[str, Route]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        """It takes no cookie, so no other site can call it in a user's name."""
        route, body = by_verb[request.method], b""
        secret = bearer_secret(request.headers.get("authorization", ""))
        if (route.body_field or route.takes_fields) and not route.method.takes_stream:
            # A stranger gets no body held in memory.
            await run_in_threadpool(calls.guard.identify, secret)
            body = await body_of(request, LARGEST_BODY)
        return await run_in_threadpool(_answer, calls, route, request, body, secret)

    return endpoint


def _answer(calls: Calls, route: Route, request: Request, body: bytes, secret: str) -> Response:
    calls.guard.identify(secret)
    asked = _message(route, request, body)
    if route.method.takes_stream:
        return uploading(calls, asked.options, "the recording", request.headers, secret)
    if route.method.gives_stream:
        return _streamed(calls, asked, request, secret)
    response = calls.call(asked, secret)
    if route.status == 204:
        return Response(status_code=204)
    answer = getattr(response, route.answer_field.name) if route.answer_field else response
    status = 201 if getattr(response, "created", False) else route.status
    return Response(as_json(answer), status, media_type=JSON)


def _streamed(calls: Calls, asked: Any, request: Request, secret: str) -> Response:
    def texts(line: Line, _: object) -> Generator[str]:
        with closing(calls.stream(ExportCsvRequest, asked, line)) as pieces:
            yield from (piece.text for piece in pieces)

    if isinstance(asked, ExportCsvRequest):
        return Streamed(texts, secret, "text/csv")
    if hasattr(asked, "cursor"):
        asked.cursor = request.headers.get("last-event-id", asked.cursor)
    return Streamed(
        lambda line, _: as_events(calls.stream(type(asked), asked, line)), secret, EVENTS
    )


def _message(route: Route, request: Request, body: bytes) -> Any:
    asked: Any = route.method.request()
    fill(asked.options if route.method.takes_stream else asked, _query(route, request))
    if route.takes_bytes:
        if body:
            setattr(asked, route.body_field.name, body)
    elif route.body_field:
        _fill_resource(route, asked, _json(request, body))
    elif body:
        fill(asked, _json(request, body))
    if route.parts:
        *outer, name = route.id_field.split(".")
        holder, path = reduce(getattr, outer, asked), "/".join(request.path_params.values())
        if getattr(holder, name) not in ("", path):
            raise PenwatchError(f"the body's {name} is not the path's, {path[:200]!r}")
        setattr(holder, name, path)
    return asked


def _fill_resource(route: Route, asked: Any, given: dict[str, Any]) -> None:
    resource = getattr(asked, route.body_field.name)
    fill(resource, given)
    if route.verb == "PATCH":
        asked.fields.extend(
            field.name
            for field in resource.DESCRIPTOR.fields
            if field.name != "id" and given.keys() & {field.name, field.json_name}
        )
        if not asked.fields:
            raise PenwatchError("a PATCH needs at least one field to change")


def _json(request: Request, body: bytes) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind != JSON and not kind.endswith("+json"):
        raise HTTPException(415, f"send the body with Content-Type: {JSON}")
    return json_object(body)


def _query(route: Route, request: Request) -> dict[str, Any]:
    known, found = {} if route.takes_fields else route.fields, dict[str, Any]()
    for name in request.query_params:
        if not (field := known.get(name)):
            raise PenwatchError(
                f"{name[:60]!r} is not a parameter here; there are {', '.join(known) or 'none'}"
            )
        values: list[Any] = request.query_params.getlist(name)
        if field.type == field.TYPE_BOOL:
            values = [{"true": True, "false": False}.get(value, value) for value in values]
        if len(values) > 1 and not field.is_repeated:
            raise PenwatchError(f"{name} is given twice")
        found[name] = values if field.is_repeated else values[0]
    return found
