"""Adding and removing a farm's webhooks."""

import base64
import secrets
import time

from penwatch.addresses import Reach, endpoint_of, is_loopback, split_url
from penwatch.errors import ConflictError, LimitError, PenwatchError
from penwatch.names import check_id, farm_of
from penwatch.sealing import Sealer
from penwatch.storage.store import Store
from penwatch.v1 import webhooks_pb2 as api
from penwatch.v1.alerts_pb2 import CHANGE_PING, Notice

MOST_WEBHOOKS = 16


class WebhookService:
    def __init__(self, store: Store, sealer: Sealer, reach: Reach, *, plaintext: bool) -> None:
        self._store, self._sealer, self._reach, self._plaintext = store, sealer, reach, plaintext

    def create_webhook(self, request: api.CreateWebhookRequest) -> api.CreateWebhookResponse:
        check_id(request.webhook_id, "webhook")
        url = split_url(request.url.strip(), ("https", "http"))
        host, port = endpoint_of(url)
        self._reach.check(host, port)
        if url.scheme == "http" and not (self._plaintext or is_loopback(host)):
            raise PenwatchError("a webhook must be https, unless the server allows plaintext")
        webhook = api.Webhook(
            id=request.webhook_id, origin=f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
        )
        secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        with self._store.writing() as db:
            farm_id = db.farms.row(farm_of(webhook.id), lock=True).id
            taken = [row.id for row in db.webhooks.select("id", farm_id=farm_id)]
            if webhook.id in taken:
                raise ConflictError(f"there is already a webhook {webhook.id}")
            if len(taken) >= MOST_WEBHOOKS:
                raise LimitError(f"a farm can have {MOST_WEBHOOKS} webhooks")
            db.webhooks.store(
                webhook, sealed=self._sealer.seal(f"{secret} {url.geturl()}".encode())
            )
        return api.CreateWebhookResponse(webhook=webhook, secret=secret)

    def list_webhooks(self, request: api.ListWebhooksRequest) -> api.ListWebhooksResponse:
        response = api.ListWebhooksResponse()
        with self._store.reading() as db:
            rows = db.webhooks.select(order="id", farm_id=db.farms.row(request.farm_id).id)
            waiting = db.outbox.totals("webhook_id", webhook_id=[row.id for row in rows])
            for row in rows:
                response.webhooks.add(
                    id=row.id,
                    origin=db.webhooks.parsed(row).origin,
                    waiting=waiting.get(row.id),
                    given_up=row.given_up,
                    last_error=row.last_error,
                )
        return response

    def ping_webhook(self, request: api.PingWebhookRequest) -> api.PingWebhookResponse:
        with self._store.writing() as db:
            row = db.webhooks.row(request.webhook_id, lock=True)
            ping = Notice(
                id=f"msg_{secrets.token_hex(12)}", farm_id=row.farm_id, change=CHANGE_PING
            )
            # Events are numbered from one, so it goes first, and takes an earlier ping's place.
            letter = {"number": 0, "attempts": 0, "created_s": time.time(), "due_s": 0}
            db.outbox.put(letter | {"webhook_id": row.id, "body": ping.SerializeToString()})
            due_s = 0 if row.failures else row.due_s
            db.webhooks.update({"last_error": "", "due_s": due_s}, id=row.id)
            waiting = db.outbox.totals("webhook_id", webhook_id=row.id)[row.id]
        return api.PingWebhookResponse(waiting=waiting)

    def delete_webhook(self, request: api.DeleteWebhookRequest) -> api.DeleteWebhookResponse:
        with self._store.writing() as db:
            db.webhooks.delete(id=db.webhooks.row(request.webhook_id).id)
            db.outbox.delete(webhook_id=request.webhook_id)
        return api.DeleteWebhookResponse()
