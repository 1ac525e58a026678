"""Tokens, and the sessions and links that stand for them.

They are long and random, so a plain hash keeps them safe.
"""

import hashlib
import math
import secrets
import time
from collections.abc import Callable

from penwatch.caller import LINK, SESSION, Caller
from penwatch.days import DAY_S, HOUR_S
from penwatch.errors import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    PenwatchError,
    UnauthenticatedError,
)
from penwatch.names import check_name
from penwatch.storage.store import Store, Tables
from penwatch.v1 import tokens_pb2 as api
from penwatch.v1.access_pb2 import ROLE_ADMIN, ROLE_INGEST, Role

SESSION_S, LONGEST_LINK_S = 30 * DAY_S, 7 * DAY_S
# For one token. Past it, those that would end soonest make way.
MOST_PASSES = 200


def new_secret(kind: str = "pw_") -> str:
    return f"{kind}{secrets.token_hex(24)}"


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def admin_id(given_secret: str) -> str:
    """Of the admin token that a server was given, or else of the one that it made."""
    return _hash(_hash(given_secret))[:12] if given_secret else "first"


class TokenService:
    def __init__(
        self, store: Store, clock: Callable[[], float] = time.time, *, public_url: str = ""
    ) -> None:
        self._store, self._clock, self._public_url = store, clock, public_url.rstrip("/")

    def look_up(self, secret: str) -> api.Token:
        with self._store.reading() as db:
            if secret.startswith(SESSION):
                return self._behind(db, secret, "the session has ended; sign in again")
            found = db.tokens.all(hash=_hash(secret))
        if not found or found[0].revoked:
            raise UnauthenticatedError("the token is not known, or has been revoked")
        return found[0]

    def add_admin(self, secret: str, *, first: bool) -> bool:
        """Whether it was added. The `first` is added once in the life of a database."""
        token = api.Token(
            id=admin_id("" if first else secret),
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
            token = _managed(db, request.token_id, caller)
            token.revoked = True
            db.tokens.store(token)
        return api.RevokeTokenResponse()

    def create_sign_in_link(
        self, request: api.CreateSignInLinkRequest, caller: Caller
    ) -> api.CreateSignInLinkResponse:
        if request.lasting_s > LONGEST_LINK_S:
            raise PenwatchError("a sign-in link lasts a week at most")
        with self._store.writing() as db:
            token = caller.token
            if request.token_id not in ("", token.id):
                if token.role != ROLE_ADMIN:
                    raise ForbiddenError("a link for another token needs an admin")
                token = _managed(db, request.token_id, caller)
                if caller.token.expires_s and not 0 < token.expires_s <= caller.token.expires_s:
                    raise ForbiddenError("a link cannot be for a token that outlasts its maker")
                if token.revoked or 0 < token.expires_s < self._clock():
                    raise ConflictError(f"the token {token.id} is revoked or has expired")
            code, expires_s = self._issue(db, LINK, token, request.lasting_s or HOUR_S)
        return api.CreateSignInLinkResponse(
            url=f"{self._public_url}/sign-in#{code}", expires_s=expires_s
        )

    def create_session(
        self, request: api.CreateSessionRequest, caller: Caller
    ) -> api.CreateSessionResponse:
        with self._store.writing() as db:
            token = caller.token
            if request.code:
                if not request.code.startswith(LINK):
                    raise PenwatchError("that is not the code of a sign-in link")
                token = self._behind(db, request.code, "the link has been used or has expired")
                db.passes.delete(hash=_hash(request.code))
            secret, expires_s = self._issue(db, SESSION, token, SESSION_S)
        return api.CreateSessionResponse(secret=secret, expires_s=expires_s)

    def delete_session(
        self, _: api.DeleteSessionRequest, caller: Caller
    ) -> api.DeleteSessionResponse:
        with self._store.writing() as db:
            db.passes.delete(hash=_hash(caller.secret))
        return api.DeleteSessionResponse()

    def _issue(
        self, db: Tables, kind: str, token: api.Token, lasting_s: float
    ) -> tuple[str, float]:
        if token.role == ROLE_INGEST:
            raise ForbiddenError("an ingest token is for a machine, and cannot sign in")
        secret, now_s = new_secret(kind), self._clock()
        expires_s = min(now_s + lasting_s, token.expires_s or math.inf)
        held = db.passes.select(token_id=token.id, order="-expires_s")
        db.passes.delete(hash=[row.hash for row in held[MOST_PASSES - 1 :]])
        db.passes.delete(expires_s=slice(None, now_s))
        db.passes.add(hash=_hash(secret), token_id=token.id, expires_s=expires_s)
        return secret, expires_s

    def _behind(self, db: Tables, secret: str, refusal: str) -> api.Token:
        """The token as it is now. A link is locked, so that only one of two callers gets it."""
        row = db.passes.first(
            hash=_hash(secret), expires_s=slice(self._clock(), None), lock=secret.startswith(LINK)
        )
        if not (row and (token := db.tokens.find(row.token_id))) or token.revoked:
            raise UnauthenticatedError(refusal)
        return token


def _managed(db: Tables, token_id: str, caller: Caller) -> api.Token:
    token = db.tokens.find(token_id)
    if not (token and _manages(caller, token)):
        raise NotFoundError(f"there is no token {token_id[:40]!r}")
    return token


def _manages(caller: Caller, token: api.Token) -> bool:
    """One whose farms have all been deleted belongs to no tenant."""
    return caller.covers(token) and (caller.token.all_farms or bool(token.farm_ids))
