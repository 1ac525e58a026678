"""One request of a signed-in browser. It can do what its token can, and nothing else."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from penwatch.caller import SESSION
from penwatch.days import Days
from penwatch.errors import PenwatchError, UnauthenticatedError
from penwatch.gateway.calls import Calls
from penwatch.gateway.messages import body_of
from penwatch.gateway.protection import is_https
from penwatch.gateway.web.rendering import rendered
from penwatch.v1 import registry_pb2 as registry
from penwatch.v1.access_pb2 import ROLE_ADMIN, ROLE_OPERATOR
from penwatch.v1.common_pb2 import Pen

LARGEST_FORM = 2**19


def cookie_name(request: Request) -> str:
    """With this prefix, a browser takes it from no other host of the domain."""
    return "__Host-penwatch" if is_https(request) else "penwatch"


def session_of(request: Request) -> str:
    secret = request.cookies.get("__Host-penwatch") or request.cookies.get(cookie_name(request), "")
    if not secret.startswith(SESSION):
        raise UnauthenticatedError("sign in first")
    return secret


def going_to(request: Request, address: str) -> Response:
    """The script posts forms itself, so that a refusal leaves what was typed in place."""
    if "application/json" in request.headers.get("accept", ""):
        return JSONResponse({"location": address})
    return RedirectResponse(address, 303)


class Visit:
    def __init__(self, request: Request) -> None:
        self.request, self.secret = request, session_of(request)
        self.calls: Calls = request.app.state.calls
        self.token = self.calls.guard.identify(self.secret)
        parts = list(request.path_params.values())
        # The ids that the address names, as far as it goes.
        self.farm_id, self.pen_id, self.id = ("/".join(parts[:count]) for count in (1, 2, 3))

    def call(self, request: Any) -> Any:
        return self.calls.call(request, self.secret)

    def every(self, request: Any, field: str) -> Iterator[Any]:
        return self.calls.every(request, field, self.secret)

    @cached_property
    def farm(self) -> registry.Farm:
        return self.call(registry.GetFarmRequest(farm_id=self.farm_id)).farm

    @cached_property
    def farms(self) -> dict[str, registry.Farm]:
        return {farm.id: farm for farm in self.every(registry.ListFarmsRequest(), "farms")}

    @cached_property
    def pen(self) -> Pen:
        return self.call(registry.GetPenRequest(pen_id=self.pen_id)).pen

    @property
    def days(self) -> Days:
        return Days.of(self.farm.time_zone)

    @property
    def operates(self) -> bool:
        return self.token.role in (ROLE_OPERATOR, ROLE_ADMIN)

    @property
    def is_admin(self) -> bool:
        return self.token.role == ROLE_ADMIN

    def page(self, template: str, **values: Any) -> HTMLResponse:
        return rendered(template, visit=self, **values)

    def go_to(self, address: str) -> Response:
        return going_to(self.request, address)


class Fields(dict[str, str]):
    def __missing__(self, _: str) -> str:
        return ""

    def number(self, name: str) -> int:
        """Zero if it is left empty."""
        text = self[name].strip() or "0"
        if not (text.isascii() and text.isdigit() and len(text) < 10):
            raise PenwatchError(
                f"{name.replace('_', ' ')} must be a whole number, not {text[:40]!r}"
            )
        return int(text)


async def _fields(request: Request) -> Fields:
    body = await body_of(request, LARGEST_FORM)
    return Fields(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


SignedIn = Annotated[Visit, Depends(Visit)]
Form = Annotated[Fields, Depends(_fields)]
