"""`penwatch alert`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from penwatch.cli import operating as op
from penwatch.cli.options import connected, group
from penwatch.cli.shared import say

if TYPE_CHECKING:
    from penwatch.client import Client
    from penwatch.v1.alerts_pb2 import Alert

app = group("See alerts, answer them, and export those that were marked.")
AlertId = Annotated[str, typer.Argument(metavar="ID")]


def _row(alert: "Alert") -> dict[str, str]:
    from penwatch.names import word_of

    marks = [
        name.replace("_", " ") for name in ("on_trial", "snoozed", "late") if getattr(alert, name)
    ]
    return {
        "alert": alert.id,
        "kind": word_of(alert, "kind"),
        "state": ", ".join([word_of(alert, "state"), *marks]),
        "began": op.ago(alert.start_s),
        "summary": alert.summary,
    }


@app.command("list")
@connected
def list_alerts(
    client: "Client",
    parent: op.Parent = "",
    every: Annotated[bool, typer.Option("--all", help="Resolved ones too.")] = False,
    json: op.Json = False,
) -> None:
    """List the alerts that are not resolved, newest first."""
    from penwatch.v1.alerts_pb2 import ALERT_STATE_ACKNOWLEDGED, ALERT_STATE_OPEN

    states = [] if every else [ALERT_STATE_OPEN, ALERT_STATE_ACKNOWLEDGED]
    found = [
        alert for each in op.parents(client, parent) for alert in client.alerts(each, states=states)
    ]
    op.show(sorted(found, key=lambda alert: -alert.start_s), json, _row)


@app.command()
@connected
def watch(
    client: "Client",
    parent: Annotated[str, typer.Argument(metavar="FARM[/PEN]")],
    cursor: Annotated[
        str, typer.Option(metavar="TEXT", help="Go on after this one, which --json printed.")
    ] = "",
    json: op.Json = False,
) -> None:
    """Print alerts as they open and change, until interrupted."""
    with suppress(KeyboardInterrupt):
        for response in client.watch_alerts(parent, cursor):
            lines = ("  ".join(_row(alert).values()) for alert in response.notice.alerts)
            say(op.as_json(response) if json else "\n".join(lines))


@app.command()
@connected
def acknowledge(client: "Client", alert: AlertId) -> None:
    """Say that somebody has seen an alert."""
    op.show([client.acknowledge(alert)], False, _row)


@app.command()
@connected
def resolve(client: "Client", alert: AlertId) -> None:
    """Say that an alert has been dealt with."""
    op.show([client.resolve(alert)], False, _row)


@app.command()
@connected
def mark(client: "Client", alert: AlertId, label: Literal["right", "wrong"]) -> None:
    """Say whether an alert was right. Its evidence is then kept."""
    from penwatch.v1.alerts_pb2 import LABEL_RIGHT, LABEL_WRONG

    client.label(alert, LABEL_RIGHT if label == "right" else LABEL_WRONG)
    print(f"Marked {alert} as {label}.")


@app.command()
@connected
def export(
    client: "Client",
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    parent: op.Parent = "",
) -> None:
    """Write the marked alerts as data for `train sequence`, `train welfare` and `label`."""
    from penwatch.report.marked import write_marked

    alerts = [
        alert
        for each in op.parents(client, parent)
        for alert in client.alerts(each, labelled_only=True)
    ]
    write_marked(alerts, client.download, out)
    print(f"Marked alerts: {len(alerts)}. Written to {out}.")
