"""The checks before every call: who it is, whether the method's rule allows it, and how often."""

import hmac
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from typing import Any

from cachetools import TTLCache, cached

from penwatch.caller import SERVICE, Caller
from penwatch.errors import (
    ForbiddenError,
    LimitError,
    PenwatchError,
    UnauthenticatedError,
    UnavailableError,
)
from penwatch.runtime.contract import Method
from penwatch.runtime.switchboard import Handler
from penwatch.v1.access_pb2 import ROLE_INGEST, Role
from penwatch.v1.tokens_pb2 import Token

TRUSTED_FOR_S, LONGEST_TOKEN = 3, 200
CALLS_PER_S, INGEST_CALLS_PER_S, BURST_S = 100, 1000, 3
STREAMS_FOR_A_TOKEN, STREAMS = 64, 384


def no_such_token(_: str) -> Token:
    raise UnauthenticatedError("this service takes only the service token")


def roles_of(method: Method) -> list[str]:
    return [Role.Name(role).removeprefix("ROLE_").lower() for role in method.access.roles]


def bearer_secret(authorization: str) -> str:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


@dataclass(frozen=True)
class Line:
    """How a call came in, by gRPC or by HTTP."""

    secret: str = field(repr=False)
    is_open: Callable[[], bool] = lambda: True
    when_ended: Callable[[Callable[[], Any]], object] = lambda _: None


class Guard:
    def __init__(self, service_token: str, look_up: Callable[[str], Token]) -> None:
        self._service_token, self._lock = service_token.encode(), threading.Lock()
        self._trusted: TTLCache[str, Token] = TTLCache(10_000, TRUSTED_FOR_S)
        self._look_up = cached(self._trusted, str, self._lock)(look_up)
        self._busy_until: TTLCache[str, float] = TTLCache(100_000, 2 * BURST_S)
        self._streams = Counter[str]()

    def identify(self, secret: str) -> Token:
        if not 0 < len(secret) <= LONGEST_TOKEN:
            raise UnauthenticatedError(
                "this call needs a token: set PENWATCH_TOKEN, or send 'authorization: Bearer TOKEN'"
            )
        if hmac.compare_digest(secret.encode(), self._service_token):
            return SERVICE
        token: Token = self._look_up(secret)
        if 0 < token.expires_s < time.time():
            raise UnauthenticatedError("the token has expired")
        return token

    def forget(self, secret: str) -> None:
        """Other replicas go on trusting it for a few seconds."""
        with self._lock:
            self._trusted.pop(secret, None)

    def admit(self, method: Method, secret: str) -> Token:
        token = self.identify(secret)
        if token is not SERVICE:
            self._count(token)
        if token.role not in method.access.roles:
            roles = " or ".join(roles_of(method))
            raise ForbiddenError(f"{method.name} needs a token with the role {roles}")
        return token

    def call(self, method: Method, handler: Handler, request: Any, line: Line) -> Any:
        caller = self._caller(method, line)
        check_farm(method, caller, request)
        return handler(request, caller)

    def stream(self, method: Method, handler: Handler, given: Any, line: Line) -> Generator[Any]:
        """`given` is an iterator of requests if the method takes a stream."""
        caller = self._caller(method, line)

        def checked(requests: Iterator[Any]) -> Iterator[Any]:
            for number, request in enumerate(requests):
                self.identify(line.secret)
                check_farm(method, caller, request, first=not number)
                yield request

        with self.streaming(caller.token):
            requests = checked(given if method.takes_stream else iter([given]))
            if (first := next(requests, None)) is None:
                raise PenwatchError("the stream was closed before any message was sent")
            given = chain([first], requests) if method.takes_stream else first
            for response in handler(given, caller):
                self.identify(line.secret)
                yield response

    @contextmanager
    def streaming(self, token: Token) -> Iterator[None]:
        """Each stream holds a thread, and enough must be left over for the cameras' calls."""
        with self._lock:
            if self._streams[token.id] >= STREAMS_FOR_A_TOKEN or self._streams.total() >= STREAMS:
                raise LimitError(
                    f"a replica serves {STREAMS} streams at once, and"
                    f" {STREAMS_FOR_A_TOKEN} for one token"
                )
            self._streams[token.id] += 1
        try:
            yield
        finally:
            with self._lock:
                self._streams -= Counter([token.id])

    def _caller(self, method: Method, line: Line) -> Caller:
        def check() -> None:
            if not line.is_open():
                raise UnavailableError("this replica is stopping; call again")
            self.identify(line.secret)

        return Caller(self.admit(method, line.secret), line.secret, check, line.when_ended)

    def _count(self, token: Token) -> None:
        rate = INGEST_CALLS_PER_S if token.role == ROLE_INGEST else CALLS_PER_S
        with self._lock:
            now = time.monotonic()
            until = max(self._busy_until.get(token.id, now), now) + 1 / rate
            if until - now > BURST_S:
                raise LimitError(f"a token may make {rate} calls a second; slow down")
            self._busy_until[token.id] = until


def check_farm(method: Method, caller: Caller, request: Any, *, first: bool = True) -> None:
    """In a stream, a later message that names nothing goes with the first."""
    rule = method.access
    path = attrgetter(rule.resource)(request) if rule.resource else ""
    if not rule.own_farms and (first or path):
        caller.require(path)
