"""`penwatch serve`, and the commands that work on a server's storage directly."""

import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from penwatch.cli.options import STORAGE, with_settings
from penwatch.cli.shared import say
from penwatch.errors import PenwatchError
from penwatch.runtime.roles import Role
from penwatch.runtime.settings import Settings

if TYPE_CHECKING:
    from penwatch.pipeline.node import Node
    from penwatch.storage.store import Store


@with_settings()
def serve(
    settings: Settings,
    roles: Annotated[
        list[Role] | None,
        typer.Argument(metavar="[ROLE...]", help=f"{', '.join(Role)}; by default all."),
    ] = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Add a farm with simulated cameras.")
    ] = False,
) -> None:
    """Run the platform, or some of its services."""
    from penwatch.jobs import collecting_garbage
    from penwatch.pipeline.node import running
    from penwatch.runtime.logs import log_as_json

    wanted = set(roles or Role)
    if demo and (wanted != set(Role) or settings.site):
        raise PenwatchError("--demo needs every role in one process, and no --site")
    log_as_json()
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        node = stack.enter_context(running(wanted, settings))
        if demo:
            from penwatch.pipeline.demo import demo_cameras

            stack.enter_context(demo_cameras(node.board))
        lines = [f"Serving {', '.join(role for role in Role if role in wanted)} on {node.address}"]
        lines += [f"Dashboard: {node.dashboard}"] * (Role.GATEWAY in wanted)
        lines += _way_in(node, settings) if {Role.GATEWAY, Role.REGISTRY} <= wanted else []
        lines += [f"Admin token, shown only this once: {node.new_admin_token}"] * bool(
            node.new_admin_token
        )
        say("\n".join(lines))
        stack.enter_context(collecting_garbage())
        while True:
            time.sleep(1)


def _way_in(node: "Node", settings: Settings) -> list[str]:
    """The link signs in as the admin, so a shared server does not write it to a log."""
    from penwatch.addresses import is_loopback
    from penwatch.caller import Caller
    from penwatch.registry.tokens import admin_id
    from penwatch.runtime.contract import methods
    from penwatch.v1.tokens_pb2 import CreateSignInLinkRequest, Token

    local = is_loopback(urlsplit(node.dashboard).hostname or "")
    if not (local or node.new_admin_token or sys.stdout.isatty()):
        return []
    asked = CreateSignInLinkRequest(token_id=admin_id(settings.admin_token))
    ourselves = Caller(Token(role="ROLE_ADMIN", all_farms=True))
    # That token may have been revoked.
    with suppress(PenwatchError):
        link = node.board.handlers[methods()[type(asked)]](asked, ourselves)
        return [f"Sign in, once and within an hour: {link.url}"]
    return []


def store_of(settings: Settings, *, existing: bool) -> "Store":
    from penwatch.storage.store import Store

    if existing and not settings.database and not (settings.data / "penwatch.db").is_file():
        raise PenwatchError(f"{settings.data} holds no penwatch.db")
    return Store(settings.data, settings.database, settings.evidence, plaintext=settings.plaintext)


@with_settings(STORAGE)
def backup(
    settings: Settings, out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")]
) -> None:
    """Copy a server's database and evidence, while it runs, to a folder."""
    if out.is_dir():
        # A copy that was broken off may be tried again.
        if {each.name.partition("-")[0] for each in out.iterdir()} - {"penwatch.db", "evidence"}:
            raise PenwatchError(f"{out} holds other files; give a new folder")
        out.chmod(0o700)
    with (
        store_of(settings, existing=True) as source,
        store_of(Settings(data=out), existing=False) as target,
    ):
        _copy(source, target)
    print(
        "Keep the secret key too, apart from this: it opens the cameras'"
        " passwords and the webhooks."
    )


@with_settings(STORAGE)
def restore(
    settings: Settings, folder: Annotated[Path, typer.Argument(metavar="DIR", help="A backup.")]
) -> None:
    """Copy a backup into empty storage, of either kind."""
    with (
        store_of(Settings(data=folder), existing=True) as source,
        store_of(settings, existing=False) as target,
    ):
        _copy(source, target)


def _copy(source: "Store", target: "Store") -> None:
    from penwatch.storage.copying import copy_store

    rows, files = copy_store(source, target)
    print(f"Copied {rows} rows and {files} files to {target.database.name}.")
