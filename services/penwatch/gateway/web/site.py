"""All of the dashboard's routes, and what a browser gets when one fails."""

from urllib.parse import quote, urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from penwatch.gateway.failures import Failure
from penwatch.gateway.protection import refuse_other_sites
from penwatch.gateway.web import alerts, assets, cameras, overview, pens, reports, setup, sign_in
from penwatch.gateway.web.rendering import rendered

PARTS = (assets, sign_in, overview, pens, alerts, setup, cameras, reports)


def site_routes() -> APIRouter:
    router = APIRouter(dependencies=[Depends(refuse_other_sites)])
    for part in PARTS:
        router.include_router(part.router)
    return router


def failure_page(request: Request, failure: Failure) -> Response:
    if failure.status == 401 and request.method == "GET":
        query = request.scope["query_string"].decode("latin-1")
        here = quote(request.scope["path"]) + f"?{query}" * bool(query)
        return RedirectResponse("/sign-in" + f"?{urlencode({'then': here})}" * (here != "/"), 303)
    return rendered("failure.html", failure.status, failure=failure, visit=None)
