"""Tokens. They are long and random, so a plain hash keeps them safe."""

import hashlib
import secrets
import time
from collections.abc import Callable

from penwatch.caller import Caller
from penwatch.errors import ForbiddenError, NotFoundError, PenwatchError, UnauthenticatedError
from penwatch.names import check_name
from penwatch.storage.store import Store
from penwatch.v1 import tokens_pb2 as api
from penwatch.v1.access_pb2 import ROLE_ADMIN, Role


def new_secret() -> str:
    return f"pw_{secrets.token_hex(24)}"


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class TokenService:
    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._store, self._clock = store, clock

    def look_up(self, secret: str) -> api.Token:
        with self._store.reading() as db:
            found = db.tokens.all(hash=_hash(secret))
        if not found or found[0].revoked:
            raise UnauthenticatedError("the token is not known, or has been revoked")
        return found[0]

    def add_admin(self, secret: str, *, first: bool) -> bool:
        """Whether it was added. The `first` is added once in the life of a database."""
        token = api.Token(
            id="first" if first else _hash(_hash(secret))[:12],
            name="admin",
            role=ROLE_ADMIN,
            all_farms=True,
            created_s=self._clock(),
        )
        with self._store.writing() as db:
            if first and db.tokens.first("id"):
                return False
            return db.tokens.add(id=token.id, hash=_hash(secret), body=token.SerializeToString())

    def who_am_i(self, _: api.WhoAmIRequest, caller: Caller) -> api.WhoAmIResponse:
        return api.WhoAmIResponse(token=caller.token)

    def create_token(
        self, request: api.CreateTokenRequest, caller: Caller
    ) -> api.CreateTokenResponse:
        asked, secret, now_s = request.token, new_secret(), self._clock()
        if not caller.covers(asked):
            raise ForbiddenError("a token can be given only farms that its maker holds")
        check_name(asked.name)
        if not asked.name or asked.role not in Role.values()[1:]:
            raise PenwatchError("a token needs a name and a role")
        if asked.all_farms == bool(asked.farm_ids):
            raise PenwatchError("a token needs either some farms or all farms")
        if asked.expires_s and not now_s < asked.expires_s < 1e11:
            raise PenwatchError("expires_s must be a time to come")
        token = api.Token(
            id=secrets.token_hex(6),
            name=asked.name,
            role=asked.role,
            farm_ids=sorted(set(asked.farm_ids)),
            all_farms=asked.all_farms,
            created_s=now_s,
            # It cannot outlast the one that made it.
            expires_s=min(filter(None, (asked.expires_s, caller.token.expires_s)), default=0),
        )
        with self._store.writing() as db:
            for farm_id in token.farm_ids:
                db.farms.row(farm_id)
            db.tokens.store(token, hash=_hash(secret))
        return api.CreateTokenResponse(token=token, secret=secret)

    def list_tokens(self, request: api.ListTokensRequest, caller: Caller) -> api.ListTokensResponse:
        with self._store.reading() as db:
            ids = (
                None
                if caller.token.all_farms
                else [t.id for t in db.tokens.all() if _manages(caller, t)]
            )
            rows, token = db.tokens.page(request, "id", id=ids)
            return api.ListTokensResponse(tokens=map(db.tokens.parsed, rows), next_page_token=token)

    def revoke_token(
        self, request: api.RevokeTokenRequest, caller: Caller
    ) -> api.RevokeTokenResponse:
        with self._store.writing() as db:
            token = db.tokens.find(request.token_id)
            if not (token and _manages(caller, token)):
                raise NotFoundError(f"there is no token {request.token_id[:40]!r}")
            token.revoked = True
            db.tokens.store(token)
        return api.RevokeTokenResponse()


def _manages(caller: Caller, token: api.Token) -> bool:
    """One whose farms have all been deleted belongs to no tenant."""
    return caller.covers(token) and (caller.token.all_farms or bool(token.farm_ids))
