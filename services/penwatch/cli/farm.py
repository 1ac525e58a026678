"""`penwatch farm`, `apply` and `replicas`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from penwatch.cli import operating as op
from penwatch.cli.options import connected, group
from penwatch.errors import PenwatchError

if TYPE_CHECKING:
    from penwatch.client import Client

app = group("Add, change and list farms, and export their history.")
ZONE = typer.Option(metavar="ZONE", help="Such as Europe/London.")


@app.command()
@connected
def add(
    client: "Client", farm: op.FarmId, time_zone: Annotated[str, ZONE], name: op.Name = None
) -> None:
    """Add a farm."""
    from penwatch.v1.registry_pb2 import Farm

    op.check_new(client.farm, farm)
    print(f"Added {client.put_farm(Farm(id=farm, name=name, time_zone=time_zone)).id}.")


@app.command("set")
@connected
def change(
    client: "Client",
    farm: op.FarmId,
    time_zone: Annotated[str | None, ZONE] = None,
    name: op.Name = None,
) -> None:
    """Change a farm."""
    from penwatch.v1.registry_pb2 import Farm

    changes = op.given(name=name, time_zone=time_zone)
    print(f"Changed {client.put_farm(Farm(id=farm, **changes), op.fields_of(changes)).id}.")


@app.command("list")
@connected
def list_farms(client: "Client", json: op.Json = False) -> None:
    """List the farms."""
    op.show(
        client.farms(), json, lambda f: {"farm": f.id, "time_zone": f.time_zone, "name": f.name}
    )


@app.command()
@connected
def remove(client: "Client", farm: op.FarmId) -> None:
    """Remove a farm that has no pens."""
    from penwatch.v1.registry_pb2 import DeleteFarmRequest

    client.call(DeleteFarmRequest(farm_id=farm))
    print(f"Removed {farm}.")


@app.command()
@connected
def export(
    client: "Client",
    parent: Annotated[str, typer.Argument(metavar="FARM[/PEN]")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    table: Literal["days", "hours", "episodes", "alerts"] = "days",
    start: op.From = None,
    end: op.To = None,
) -> None:
    """Write a farm's history, or a pen's, as CSV."""
    from penwatch.report.staging import staged
    from penwatch.v1 import history_pb2

    if out.is_dir():
        raise PenwatchError(f"--out names a file, and {out} is a folder")
    span = op.farm_span(client, parent, start, end)
    with (
        staged(out.parent) as folder,
        (folder / out.name).open("w", encoding="utf-8", newline="") as file,
    ):
        file.writelines(client.csv(parent, getattr(history_pb2, f"TABLE_{table.upper()}"), *span))
    print(f"Written to {out}.")


@connected
def apply(
    client: "Client",
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A YAML file of farms.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
) -> None:
    """Make the farms, pens and cameras in a file so. Nothing is removed."""
    from penwatch.cli.farms_file import read_farms

    request = read_farms(file)
    request.dry_run = dry_run
    response = client.call(request)
    for edit in response.edits:
        print(f"+ {edit.id}" if edit.created else f"~ {edit.id}: {', '.join(edit.fields)}")
    for path in response.unlisted_ids:
        print(f"? {path} is not in the file, and is left as it is")
    count = len(response.edits)
    print(
        f"{'Would change' if dry_run else 'Changed'}: {count}." if count else "Nothing to change."
    )


@connected
def replicas(client: "Client", json: op.Json = False) -> None:
    """List the ingest replicas, with their spools and clocks."""
    from penwatch.v1.leases_pb2 import ListReplicasRequest

    op.show(
        client.call(ListReplicasRequest()).replicas,
        json,
        lambda replica: {
            "replica": replica.name,
            "site": replica.site,
            "seen": op.ago(replica.seen_s),
            "cameras": replica.cameras,
            "spool": f"{replica.spool_bytes / 1e6:.1f} MB, {replica.spool_age_s:.0f} s",
            "lost": f"{replica.lost_seconds} s, {replica.lost_evidence} files",
            "set_aside": f"{replica.set_aside_seconds} s, {replica.set_aside_evidence} files",
            "clock": f"{replica.clock_skew_s:+.1f} s",
        },
    )
