"""Sets of options that whole families of commands take: a server's settings, and a client's."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from penwatch.runtime.settings import Settings

if TYPE_CHECKING:
    from penwatch.client import Client

Command = Callable[..., None]
STORAGE = ("data", "database", "evidence", "plaintext")


def group(purpose: str) -> typer.Typer:
    return typer.Typer(help=purpose, no_args_is_help=True, rich_markup_mode=None)


def _option(
    name: str, kind: Any, metavar: str, meaning: str, *, variable: bool = False
) -> inspect.Parameter:
    option = typer.Option(
        f"--{name.replace('_', '-')}",
        metavar=metavar or None,
        help=meaning,
        envvar=f"PENWATCH_{name.upper()}" if variable else None,
    )
    annotation = Annotated[kind if kind is bool else kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=annotation,
    )


def _taking(
    command: Command, options: Sequence[inspect.Parameter], run: Callable[..., None]
) -> Command:
    """The command's first parameter gives way to the options, which `run` turns into it."""

    @wraps(command)
    def wrapped(**given: Any) -> None:
        run({option.name: given.pop(option.name) for option in options}, given)

    own = list(inspect.signature(command).parameters.values())[1:]
    wrapped.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
    wrapped.__annotations__ = {each.name: each.annotation for each in (*own, *options)}
    return wrapped


def with_settings(names: Iterable[str] = ()) -> Callable[[Command], Command]:
    """Flags for those settings, or else for all that are not secret."""
    options = [
        _option("config", Path, "FILE", "A YAML file of settings.", variable=True),
        *(
            _option(
                each.name,
                each.type,
                each.metadata["metavar"],
                _with_default(each.metadata["help"], each.default),
            )
            for each in fields(Settings)
            if each.metadata and (each.name in names or not names)
        ),
    ]

    def decorate(command: Command) -> Command:
        def run(flags: dict[str, Any], own: dict[str, Any]) -> None:
            from penwatch.cli.settings_sources import load_settings

            file = flags.pop("config")
            command(load_settings(flags, file), **own)

        return _taking(command, options, run)

    return decorate


def _with_default(meaning: str, default: object) -> str:
    return f"{meaning}  [default: {default}]" if default else meaning


_CLIENT = [
    _option("server", str, "HOST:PORT", "By default 127.0.0.1:50051.", variable=True),
    _option("token", str, "TOKEN", "Better given as the variable.", variable=True),
    _option(
        "tls_ca", Path, "FILE", "The authority that signed the server's certificate.", variable=True
    ),
    _option("tls_cert", Path, "FILE", "For a server that asks for one.", variable=True),
    _option("tls_key", Path, "FILE", "Its key.", variable=True),
]


def client_of(given: Mapping[str, Any]) -> "Client":
    """From the options of a `connected` command."""
    from penwatch.client import Client, Tls

    cert, key, ca = (given[n] and Path(given[n]) for n in ("tls_cert", "tls_key", "tls_ca"))
    return Client(given["server"], given["token"], Tls(cert, key, ca))


def connected(command: Command) -> Command:
    def run(given: dict[str, Any], own: dict[str, Any]) -> None:
        with client_of(given) as client:
            command(client, **own)

    return _taking(command, _CLIENT, run)
