"""Sending the outbox to webhooks, signed as the Standard Webhooks specification says."""

import base64
import hmac
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import structlog
from google.protobuf.json_format import MessageToJson

from penwatch.addresses import Reach
from penwatch.days import DAY_S
from penwatch.errors import PenwatchError
from penwatch.pinned_http import fetched
from penwatch.runtime.metrics import DELIVERIES
from penwatch.sealing import Sealer
from penwatch.storage.store import Store
from penwatch.v1.alerts_pb2 import Notice
from penwatch.welfare.links import FOR_WEBHOOKS, LONGEST_S, Links

CLAIM_S, AT_ONCE, MOST_IN_A_TURN = 60, 16, 20
FIRST_PAUSE_S, LONGEST_PAUSE_S, GIVE_UP_S = 2, 600, 3 * DAY_S
log = structlog.get_logger()


class Delivery:
    """A receiver that is down holds up only its own messages, and one that it refuses, no other."""

    def __init__(
        self,
        store: Store,
        sealer: Sealer,
        reach: Reach,
        links: Links,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._store, self._sealer, self._reach, self._links, self._clock = (
            store,
            sealer,
            reach,
            links,
            clock,
        )
        self._pool, self._busy = ThreadPoolExecutor(AT_ONCE), set[str]()
        for outcome in ("delivered", "refused", "unreachable", "given_up"):
            DELIVERIES.labels(outcome)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def deliver_due(self) -> None:
        due = slice(None, self._clock())
        with self._store.reading() as db:
            waiting = list(db.outbox.totals("webhook_id", due_s=due).keys() - self._busy)
            rows = db.webhooks.select(id=waiting, due_s=due) if waiting else ()
        for row in rows:
            self._busy.add(row.id)
            self._pool.submit(self._turn, row)

    def _turn(self, webhook: Any) -> None:
        try:
            for _ in range(MOST_IN_A_TURN):
                if not self._deliver_one(webhook.id):
                    break
        except Exception as error:
            log.warning("a delivery failed", webhook=webhook.id, reason=type(error).__name__)
        finally:
            self._busy.discard(webhook.id)

    def _deliver_one(self, webhook_id: str) -> bool:
        now_s = self._clock()
        with self._store.writing() as db:
            webhook = db.webhooks.first(id=webhook_id, due_s=slice(None, now_s), lock=True)
            letter = db.outbox.first(
                webhook_id=webhook_id, due_s=slice(None, now_s), order="number"
            )
            if not (webhook and letter):
                return False
            db.webhooks.update({"due_s": now_s + CLAIM_S}, id=webhook_id)
            notice = Notice.FromString(letter.body)
            self._links.fill_alerts(db, notice.alerts, FOR_WEBHOOKS, LONGEST_S)
        try:
            status, failures = self._post(webhook.sealed, notice), 0
            error = "" if 200 <= status < 300 else f"it answered with the status {status}"
        except PenwatchError as failure:
            error, failures = str(failure), webhook.failures + 1
        with self._store.writing() as db:
            key, now_s = {"webhook_id": webhook_id, "number": letter.number}, self._clock()
            if not error:
                db.outbox.delete(**key)
            elif not failures:
                db.outbox.update(
                    {"attempts": letter.attempts + 1, "due_s": now_s + _pause_s(letter.attempts)},
                    **key,
                )
            given_up = error and db.outbox.delete(
                webhook_id=webhook_id, created_s=slice(None, now_s - GIVE_UP_S)
            )
            state = {
                "last_error": error,
                "failures": failures,
                "given_up": webhook.given_up + (given_up or 0),
                "due_s": now_s + _pause_s(failures - 1) if failures else 0,
            }
            db.webhooks.update(state, id=webhook_id)
        DELIVERIES.labels("unreachable" if failures else "refused" if error else "delivered").inc()
        if given_up:
            DELIVERIES.labels("given_up").inc(given_up)
            log.error("messages were given up", webhook=webhook_id, count=given_up)
        if error and error != webhook.last_error:
            log.warning("a delivery failed", webhook=webhook_id, reason=error)
        return not failures

    def _post(self, sealed: bytes, notice: Notice) -> int:
        secret, url = self._sealer.open(sealed, "its address").decode().split(" ")
        body = MessageToJson(notice, preserving_proto_field_name=True, indent=None).encode()
        stamp = str(round(self._clock()))
        key = base64.b64decode(secret.removeprefix("whsec_"))
        signature = hmac.digest(key, f"{notice.id}.{stamp}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "webhook-id": notice.id,
            "webhook-timestamp": stamp,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        with fetched(urlsplit(url), self._reach, body=body, headers=headers) as response:
            return response.status_code


def _pause_s(failures_before: int) -> float:
    return min(FIRST_PAUSE_S * 2 ** min(failures_before, 20), LONGEST_PAUSE_S) * random.uniform(
        0.75, 1
    )
