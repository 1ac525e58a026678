"""`penwatch webhook`."""

import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from penwatch.cli import operating as op
from penwatch.cli.options import connected, group
from penwatch.errors import PenwatchError

if TYPE_CHECKING:
    from penwatch.client import Client

app = group("Choose where a farm's alerts are sent.")
WebhookId = Annotated[str, typer.Argument(metavar="FARM/NAME")]
PING_POLLS, POLL_S = 120, 0.25


@app.command()
@connected
def add(
    client: "Client", webhook: WebhookId, url: Annotated[str, typer.Option("--url", metavar="URL")]
) -> None:
    """Add a webhook, and print the secret that its messages are signed with."""
    from penwatch.v1.webhooks_pb2 import CreateWebhookRequest

    secret = client.call(CreateWebhookRequest(webhook_id=webhook, url=url)).secret
    print(f"Added {webhook}. Its secret is shown only this once.", file=sys.stderr)
    print(secret)


@app.command("list")
@connected
def list_webhooks(
    client: "Client",
    farm: Annotated[str, typer.Argument(metavar="[FARM]")] = "",
    json: op.Json = False,
) -> None:
    """List the webhooks, with what waits for each."""
    from penwatch.v1.webhooks_pb2 import ListWebhooksRequest

    op.show(
        [
            w
            for each in op.parents(client, farm)
            for w in client.call(ListWebhooksRequest(farm_id=each)).webhooks
        ],
        json,
        lambda w: {
            "webhook": w.id,
            **{name: getattr(w, name) for name in ("origin", "waiting", "given_up", "last_error")},
        },
    )


@app.command()
@connected
def ping(client: "Client", webhook: WebhookId) -> None:
    """Send a signed message that holds no alert, and say whether it was taken."""
    from penwatch.names import farm_of
    from penwatch.v1.webhooks_pb2 import ListWebhooksRequest, PingWebhookRequest

    waiting = client.call(PingWebhookRequest(webhook_id=webhook)).waiting
    for _ in range(PING_POLLS):
        time.sleep(POLL_S)
        for each in client.call(ListWebhooksRequest(farm_id=farm_of(webhook))).webhooks:
            if each.id == webhook and each.last_error:
                raise PenwatchError(f"{webhook} failed, and will be tried again: {each.last_error}")
            if each.id == webhook and each.waiting < waiting:
                print(f"{webhook} took the message.")
                return
    raise PenwatchError(f"the message still waits for {webhook}; is welfare running?")


@app.command()
@connected
def remove(client: "Client", webhook: WebhookId) -> None:
    """Remove a webhook, with the messages that wait for it."""
    from penwatch.v1.webhooks_pb2 import DeleteWebhookRequest

    client.call(DeleteWebhookRequest(webhook_id=webhook))
    print(f"Removed {webhook}.")
