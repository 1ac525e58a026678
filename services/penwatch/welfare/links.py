"""Evidence as callers see it: its state now, and a link that expires."""

import hmac
import time
from collections.abc import Callable, Iterable
from typing import Any

from penwatch.days import DAY_S, HOUR_S
from penwatch.errors import ForbiddenError
from penwatch.sealing import Sealer
from penwatch.storage.store import Tables
from penwatch.v1 import evidence_pb2 as api
from penwatch.v1.alerts_pb2 import Alert
from penwatch.welfare.exhibits import SHOWN

USUAL_S, LONGEST_S, PENDING_S = HOUR_S, 7 * DAY_S, 900
FOR_WEBHOOKS = "webhook"


class Links:
    def __init__(
        self, sealer: Sealer, public_url: str, clock: Callable[[], float] = time.time
    ) -> None:
        self._sealer, self._base, self._clock = sealer, public_url.rstrip("/"), clock

    def shown(self, row: Any, token_id: str, lasting_s: float = USUAL_S) -> api.Evidence:
        evidence, now_s = api.Evidence.FromString(row.body), self._clock()
        if evidence.state == api.EVIDENCE_STATE_PENDING and now_s - row.stored_s > PENDING_S:
            evidence.state, evidence.reason = (
                api.EVIDENCE_STATE_FAILED,
                "it has not come from ingest",
            )
        if evidence.state != api.EVIDENCE_STATE_FAILED:
            evidence.url_expires_s = until = round(now_s + lasting_s)
            grant = f"{until}.{token_id}"
            signature = self._sealer.signature(f"{evidence.id} {grant}")
            evidence.url = f"{self._base}/evidence/{evidence.id}?key={grant}.{signature}"
        return evidence

    def fill(
        self, db: Tables, stubs: Iterable[api.Evidence], token_id: str, lasting_s: float = USUAL_S
    ) -> None:
        """Each holds only its id."""
        stubs = list(stubs)
        rows = {row.id: row for row in db.evidence.select(id=[s.id for s in stubs], stored_s=SHOWN)}
        for stub in stubs:
            if row := rows.get(stub.id):
                stub.CopyFrom(self.shown(row, token_id, lasting_s))
            else:
                stub.state, stub.reason = api.EVIDENCE_STATE_FAILED, "it is not kept"

    def fill_alerts(
        self, db: Tables, alerts: Iterable[Alert], token_id: str, lasting_s: float = USUAL_S
    ) -> None:
        self.fill(
            db, (e for alert in alerts for e in (alert.snapshot, alert.clip)), token_id, lasting_s
        )

    def check(self, db: Tables, evidence_id: str, key: str) -> None:
        grant, _, signature = key.rpartition(".")
        if not hmac.compare_digest(
            signature.encode(), self._sealer.signature(f"{evidence_id} {grant}").encode()
        ):
            raise ForbiddenError("the link is not valid")
        until, _, token_id = grant.partition(".")
        now_s, token = self._clock(), db.tokens.find(token_id)
        if token_id != FOR_WEBHOOKS and (not token or token.revoked or 0 < token.expires_s < now_s):
            raise ForbiddenError("the token that the link was made for is no longer valid")
        if int(until) < now_s:
            raise ForbiddenError("the link has expired")
