"""The HTTP application."""

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, PlainTextResponse

from penwatch import errors
from penwatch.gateway.evidence import evidence_routes
from penwatch.runtime.guard import Guard
from penwatch.runtime.switchboard import Switchboard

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


def create_app(board: Switchboard, guard: Guard) -> FastAPI:
    app = FastAPI(title="Penwatch", openapi_url=None)
    app.include_router(evidence_routes(board))

    @app.get("/", response_class=PlainTextResponse)
    def home() -> str:
        return "Penwatch is running. This address serves the links to snapshots and clips.\n"

    @app.get("/healthz", response_class=PlainTextResponse)
    async def healthy() -> str:
        """It asks no other service: their failure is no reason to restart this one."""
        return "ok\n"

    @app.exception_handler(errors.PenwatchError)
    def refused(_: Request, error: errors.PenwatchError) -> JSONResponse:
        status = next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES)
        return JSONResponse({"detail": str(error)}, status)

    return app
