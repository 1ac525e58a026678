"""The HTTP application: the dashboard, the REST API and evidence links."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException

from penwatch.errors import PenwatchError
from penwatch.gateway.calls import Calls
from penwatch.gateway.evidence import evidence_routes
from penwatch.gateway.failures import failure_of
from penwatch.gateway.protection import HEADERS, with_safe_headers
from penwatch.gateway.rest.endpoints import rest_routes
from penwatch.gateway.web.site import failure_page, site_routes
from penwatch.runtime.guard import Guard
from penwatch.runtime.switchboard import Switchboard

# A request for a live picture holds its thread while it waits.
THREADS = 256


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = THREADS
    yield


def create_app(board: Switchboard, guard: Guard) -> FastAPI:
    # A redirect to mend a slash would name http:// behind an ingress.
    app = FastAPI(title="Penwatch", openapi_url=None, lifespan=_lifespan, redirect_slashes=False)
    app.state.calls = calls = Calls(board, guard)
    for router in (evidence_routes(board), rest_routes(calls), site_routes()):
        app.include_router(router)

    @app.get("/healthz", response_class=PlainTextResponse)
    async def healthy() -> str:
        """It asks no other service: their failure is no reason to restart this one."""
        return "ok\n"

    app.add_middleware(GZipMiddleware, compresslevel=5)
    app.add_middleware(with_safe_headers)
    for kind in (PenwatchError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _refused)
    return app


def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = PenwatchError("; ".join(f"{e['loc'][-1]}: {e['msg']}" for e in error.errors()))
    failure = failure_of(error)
    wants_page = "text/html" in request.headers.get("accept", "")
    response = (
        failure_page(request, failure)
        if wants_page and not request.scope["path"].startswith(("/api/", "/evidence/"))
        else JSONResponse({"detail": failure.detail}, failure.status)
    )
    # The answer to an unforeseen error passes no middleware.
    response.headers.update(HEADERS | failure.headers)
    return response
