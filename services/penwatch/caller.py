"""Who is calling. A service's method gets one by naming a parameter `caller`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from penwatch.errors import ForbiddenError
from penwatch.names import farm_of
from penwatch.v1.access_pb2 import ROLE_INGEST
from penwatch.v1.tokens_pb2 import Token

# How the secret of a session, and the code of a sign-in link, begin.
SESSION, LINK = "pws_", "pwl_"
SERVICE = Token(id="service", name="service", role=ROLE_INGEST, all_farms=True)


@dataclass(frozen=True)
class Caller:
    token: Token
    secret: str = field(default="", repr=False)
    # Raises once a long call should end: it was cancelled or revoked, or the server is stopping.
    check: Callable[[], None] = lambda: None
    when_ended: Callable[[Callable[[], Any]], object] = lambda _: None

    def require(self, path: str) -> None:
        """The answer is the same whether or not such a farm exists."""
        if not self.token.all_farms and farm_of(path) not in self.token.farm_ids:
            lacking = f"the farm {farm_of(path)[:40]!r}" if path else "all farms"
            raise ForbiddenError(f"this call needs a token for {lacking}")

    def covers(self, other: Token) -> bool:
        return self.token.all_farms or (
            not other.all_farms and set(other.farm_ids) <= set(self.token.farm_ids)
        )

    @property
    def farms(self) -> list[str] | None:
        """None stands for all."""
        return None if self.token.all_farms else list(self.token.farm_ids)


OURSELVES = Caller(SERVICE)
