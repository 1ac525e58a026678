"""`penwatch token`."""

import sys
import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from penwatch.cli import operating as op
from penwatch.cli.options import STORAGE, connected, group, with_settings
from penwatch.cli.serve import store_of
from penwatch.runtime.settings import Settings

if TYPE_CHECKING:
    from penwatch.client import Client
    from penwatch.v1.tokens_pb2 import Token

app = group("Create, list and revoke tokens.")


def _row(token: "Token") -> dict[str, str]:
    from penwatch.names import word_of

    expired = 0 < token.expires_s < time.time()
    return {
        "id": token.id,
        "role": word_of(token, "role"),
        "farms": "all" if token.all_farms else ",".join(token.farm_ids),
        "state": "revoked" if token.revoked else "expired" if expired else "valid",
        "name": token.name,
    }


@app.command()
@connected
def create(
    client: "Client",
    name: Annotated[str, typer.Argument(help="Who or what it is for.")],
    role: Annotated[Literal["viewer", "operator", "ingest", "admin"], typer.Option()],
    farms: Annotated[
        list[str] | None, typer.Option("--farm", metavar="FARM", help="Once for each farm.")
    ] = None,
    all_farms: Annotated[bool, typer.Option("--all-farms", help="Those to come too.")] = False,
    lasting: Annotated[
        str, typer.Option(metavar="DURATION", help="Such as 90d; by default for ever.")
    ] = "0",
) -> None:
    """Create a token, and print it."""
    from penwatch.v1.tokens_pb2 import CreateTokenRequest, Token

    lasting_s = op.duration_s(lasting)
    token = Token(
        name=name,
        role=f"ROLE_{role.upper()}",
        farm_ids=farms,
        all_farms=all_farms,
        expires_s=lasting_s and time.time() + lasting_s,
    )
    response = client.call(CreateTokenRequest(token=token))
    print(f"Created the token {response.token.id}. It is shown only this once.", file=sys.stderr)
    print(response.secret)


@app.command("list")
@connected
def list_tokens(client: "Client", json: op.Json = False) -> None:
    """List the tokens of your farms."""
    op.show(client.tokens(), json, _row)


@app.command()
@connected
def whoami(client: "Client", json: op.Json = False) -> None:
    """Show the token in use."""
    op.show([client.who_am_i()], json, _row)


@app.command()
@connected
def link(
    client: "Client",
    token_id: Annotated[
        str, typer.Argument(metavar="[ID]", help="By default the token in use.")
    ] = "",
    lasting: Annotated[str, typer.Option(metavar="DURATION", help="Up to 7d.")] = "1h",
) -> None:
    """Print a link that signs one browser in to the dashboard, once."""
    from penwatch.v1.tokens_pb2 import CreateSignInLinkRequest

    lasting_s = min(round(op.duration_s(lasting)), 2**31)
    print(client.call(CreateSignInLinkRequest(token_id=token_id, lasting_s=lasting_s)).url)


@app.command()
@connected
def revoke(client: "Client", token_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Revoke a token, with its streams and its links."""
    from penwatch.v1.tokens_pb2 import RevokeTokenRequest

    client.call(RevokeTokenRequest(token_id=token_id))
    print(f"Revoked {token_id}.")


@app.command()
@with_settings(STORAGE)
def recover(settings: Settings) -> None:
    """Write a new admin token straight into a server's database, and print it."""
    from penwatch.registry.tokens import TokenService, new_secret

    with store_of(settings, existing=True) as store:
        TokenService(store).add_admin(secret := new_secret(), first=False)
    print(secret)
