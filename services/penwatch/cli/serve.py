"""`penwatch serve`."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from penwatch.cli.shared import Models, Triton
from penwatch.errors import PenwatchError
from penwatch.pipeline.roles import Role

Address = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Where ingest finds this service.")
]


def serve(
    roles: Annotated[
        list[Role] | None,
        typer.Argument(
            metavar="[ROLE...]", help="ingest, tracking, sequence or welfare; by default all."
        ),
    ] = None,
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="A loopback address.")
    ] = "127.0.0.1:50051",
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="Where welfare keeps its records.")
    ] = Path("penwatch-data"),
    tracking: Address = None,
    sequence: Address = None,
    welfare: Address = None,
    models: Models = None,
    triton: Triton = None,
) -> None:
    """Run the gRPC services."""
    from penwatch.inference.source import ModelSource
    from penwatch.pipeline.wiring import services
    from penwatch.runtime.server import serving

    wanted = set(roles or Role)
    given = {Role.TRACKING: tracking, Role.SEQUENCE: sequence, Role.WELFARE: welfare}
    addresses = {role: address for role, address in given.items() if address}
    for role in given:
        if Role.INGEST in wanted and (role in wanted) == (role in addresses):
            raise PenwatchError(
                f"ingest needs either the role {role} in this process or --{role} HOST:PORT"
            )
    with (
        services(wanted, ModelSource(models, triton), data, addresses) as here,
        serving(here, listen) as bound,
    ):
        print(f"Serving {', '.join(here)} on {bound}", flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
