"""Signing in and out. The registry keeps the sessions, so every replica knows them."""

import re
import time
from contextlib import suppress

from fastapi import APIRouter, Request, Response

from penwatch.caller import LINK
from penwatch.errors import UnauthenticatedError
from penwatch.gateway.calls import Calls
from penwatch.gateway.protection import is_https
from penwatch.gateway.web.rendering import rendered
from penwatch.gateway.web.visit import Form, SignedIn, Visit, cookie_name, going_to, session_of
from penwatch.v1 import tokens_pb2 as api

router = APIRouter()


@router.get("/sign-in")
def sign_in_page(request: Request, then: str = "/") -> Response:
    """A link's code follows its #, so it reaches no log, and a chat's preview cannot use it up."""
    visit = None
    with suppress(UnauthenticatedError):
        visit = Visit(request)
    return rendered("sign_in.html", visit=visit, then=then)


@router.post("/sign-in")
def sign_in(request: Request, form: Form) -> Response:
    calls: Calls = request.app.state.calls
    given = form["secret"].strip()
    if not given:
        raise UnauthenticatedError("give a token, or a sign-in link")
    if link := re.search(rf"(?:^|#)({LINK}\w+)$", given):
        session = calls.board.call(api.CreateSessionRequest(code=link[1]))
    else:
        session = calls.call(api.CreateSessionRequest(), given)
    with suppress(UnauthenticatedError):
        calls.call(api.DeleteSessionRequest(), session_of(request))
    is_ours = re.fullmatch(r"/(?![/\\])[!-~]*", form["then"])
    response = going_to(request, form["then"] if is_ours else "/")
    return _with_cookie(request, response, session.secret, session.expires_s - time.time())


@router.post("/sign-out")
def sign_out(visit: SignedIn) -> Response:
    visit.call(api.DeleteSessionRequest())
    visit.calls.guard.forget(visit.secret)
    return _with_cookie(visit.request, visit.go_to("/sign-in"), "", 0)


@router.get("/account")
def account(visit: SignedIn) -> Response:
    return visit.page("account.html", link="")


@router.post("/account")
def new_link(visit: SignedIn) -> Response:
    """It names the address that this browser uses, which may not be the server's own."""
    url = visit.call(api.CreateSignInLinkRequest()).url
    link = visit.request.headers.get("origin", "") + url[url.rindex("/") :]
    return visit.page("account.html", link=link)


def _with_cookie(request: Request, response: Response, secret: str, lasting_s: float) -> Response:
    response.set_cookie(
        cookie_name(request),
        secret,
        max_age=round(lasting_s),
        secure=is_https(request),
        httponly=True,
        samesite="lax",
    )
    return response
