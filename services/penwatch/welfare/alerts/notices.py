"""Telling a farm's streams and webhooks about alerts, in the transaction that changed them."""

import secrets
from collections.abc import Sequence

from penwatch.storage.store import Tables
from penwatch.v1.alerts_pb2 import Alert, Change, Notice
from penwatch.welfare.events import NOTICES, emit

MOST_IN_A_DIGEST = 100


def announce(
    db: Tables, farm_id: str, change: Change, alerts: Sequence[Alert], now_s: float
) -> None:
    """`alerts` are newest first."""

    def notice(told: Sequence[Alert]) -> bytes:
        more = max(len(told) - MOST_IN_A_DIGEST, 0)
        message = Notice(
            id=name, farm_id=farm_id, change=change, alerts=told[:MOST_IN_A_DIGEST], more=more
        )
        return message.SerializeToString()

    name = f"msg_{secrets.token_hex(12)}"
    number = emit(db, farm_id, "", NOTICES, notice(alerts), now_s)
    if heard := [alert for alert in alerts if not (alert.on_trial or alert.snoozed)]:
        letter = {
            "number": number,
            "attempts": 0,
            "created_s": now_s,
            "due_s": 0,
            "body": notice(heard),
        }
        db.outbox.put(
            *(letter | {"webhook_id": row.id} for row in db.webhooks.select("id", farm_id=farm_id))
        )
