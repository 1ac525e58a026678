"""Any request to whatever serves it: an object in this process, or a connection to another."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from penwatch.caller import OURSELVES, Caller
from penwatch.errors import UnavailableError
from penwatch.runtime.connection import Connection
from penwatch.runtime.contract import Method, methods
from penwatch.runtime.roles import Role

Handler = Callable[[Any, Caller], Any]


class Switchboard:
    """`remote` gives each other role's connection, and the token that this process uses there."""

    def __init__(self, remote: Mapping[Role, tuple[Connection, str]]) -> None:
        self._remote = remote
        self.handlers: dict[Method, Handler] = {}

    def plug(self, role: Role, *services: object) -> None:
        for method in methods().values():
            if method.role is role:
                (bound,) = (
                    getattr(s, method.attribute) for s in services if hasattr(s, method.attribute)
                )
                asks = "caller" in inspect.signature(bound).parameters
                self.handlers[method] = bound if asks else _ignoring_the_caller(bound)

    def forward(self, role: Role) -> None:
        """Serve that role's methods here too. Each call goes on with its own caller's token."""
        connection, _ = self._remote[role]

        def forwarder(method: Method) -> Handler:
            if method.gives_stream:
                return lambda request, by: connection.stream(
                    method, request, by.secret, by.when_ended
                )
            return lambda request, by: connection.call(request, by.secret)

        self.handlers |= {m: forwarder(m) for m in methods().values() if m.role is role}

    def call(self, request: Any) -> Any:
        """As this process itself."""
        method = methods()[type(request)]
        if method.role in self._remote:
            connection, secret = self._remote[method.role]
            return connection.call(request, secret)
        if method not in self.handlers:
            raise UnavailableError(f"this process has no address for {method.role}")
        return self.handlers[method](request, OURSELVES)


def _ignoring_the_caller(bound: Callable[[Any], Any]) -> Handler:
    return lambda request, _: bound(request)
