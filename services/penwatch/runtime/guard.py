"""The checks before every call: who it is, whether the method's rule allows it, and how often."""

import hmac
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

from cachetools import TTLCache, cached

from penwatch.caller import SERVICE, Caller
from penwatch.errors import ForbiddenError, LimitError, UnauthenticatedError
from penwatch.runtime.contract import Method
from penwatch.v1.access_pb2 import ROLE_INGEST, Role
from penwatch.v1.tokens_pb2 import Token

TRUSTED_FOR_S, LONGEST_TOKEN = 3, 200
CALLS_PER_S, INGEST_CALLS_PER_S, BURST_S = 100, 1000, 3
STREAMS_FOR_A_TOKEN, STREAMS = 64, 384


def no_such_token(_: str) -> Token:
    raise UnauthenticatedError("this service takes only the service token")


class Guard:
    def __init__(self, service_token: str, look_up: Callable[[str], Token]) -> None:
        self._service_token, self._lock = service_token.encode(), threading.Lock()
        self._look_up = cached(TTLCache(10_000, TRUSTED_FOR_S), lock=threading.Lock())(look_up)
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

    def admit(self, method: Method, secret: str) -> Token:
        token = self.identify(secret)
        if token is not SERVICE:
            self._count(token)
        if token.role not in method.access.roles:
            roles = (Role.Name(role).removeprefix("ROLE_").lower() for role in method.access.roles)
            raise ForbiddenError(f"{method.name} needs a token with the role {' or '.join(roles)}")
        return token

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
