"""`penwatch pen`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from penwatch.cli import operating as op
from penwatch.cli.options import connected, group
from penwatch.cli.shared import HeadCount
from penwatch.errors import ConflictError, PenwatchError

if TYPE_CHECKING:
    from penwatch.client import Client
    from penwatch.v1.common_pb2 import Pen

app = group("Add and change pens, and see their scores.")
PenFile = Annotated[
    Path | None,
    typer.Option("--pen", metavar="FILE", help="A pen file, for zones, floor and feeding."),
]
Feeding = Annotated[str | None, typer.Option(metavar="timed|ad-lib")]
Times = Annotated[str | None, typer.Option(metavar="07:30,16:00", help="When feed is put out.")]
Threshold = Annotated[
    int | None,
    typer.Option(min=0, max=10**6, metavar="N", help="An alert threshold; 0 for the default."),
]


class Kind(StrEnum):
    FIGHTING = "fighting"
    ABNORMAL = "abnormal"
    DOWNED = "downed"
    FALLING_SCORE = "falling-score"
    CAMERA_SILENT = "camera-silent"
    CAMERA_MOVED = "camera-moved"


class Clearable(StrEnum):
    """Each has the name of its field."""

    HEAD_COUNT = "head-count"
    FEEDING = "feeding"
    FEEDING_TIMES_S = "feeding-times"
    ZONES = "zones"
    FLOOR = "floor"
    TREE = "tree"


def _described(pen_id: str, file: Path | None, **options: Any) -> tuple["Pen", list[str]]:
    """The pen, and the fields that the file or the options speak of."""
    from penwatch.cli.pen_file import MOST_KIB, PenFile, pen_from
    from penwatch.cli.user_yaml import read_yaml, validated

    values = (read_yaml(file, MOST_KIB, "head_count: 12") if file else {}) | op.given(**options)
    origin = file or "the options"
    pen = pen_from(validated(PenFile, values, origin), file.parent if file else Path(), origin)
    pen.id = pen_id
    fields = {"feeding_times_s" if name == "feeding_times" else name for name in values}
    return pen, sorted(
        fields | {"feeding_times_s"}
        if values.get("feeding", "").lower().startswith("ad")
        else fields
    )


@app.command()
@connected
def add(
    client: "Client",
    pen: op.PenId,
    name: op.Name = None,
    head_count: HeadCount = None,
    feeding: Feeding = None,
    feeding_times: Times = None,
    file: PenFile = None,
) -> None:
    """Add a pen to a farm."""
    op.check_new(client.pen, pen)
    described, _ = _described(
        pen, file, name=name, head_count=head_count, feeding=feeding, feeding_times=feeding_times
    )
    print(f"Added {client.put_pen(described).id}.")


@app.command("set")
@connected
def change(
    client: "Client",
    pen: op.PenId,
    name: op.Name = None,
    head_count: HeadCount = None,
    feeding: Feeding = None,
    feeding_times: Times = None,
    file: PenFile = None,
    clear: Annotated[list[Clearable] | None, typer.Option(help="Take this away.")] = None,
    since: op.Since = None,
    serious_fight_s: Threshold = None,
    repeated_fights: Threshold = None,
    score_drop: Threshold = None,
    silent_s: Threshold = None,
    every_flag: Annotated[bool | None, typer.Option(help="Alert on every abnormal animal.")] = None,
) -> None:
    """Change a pen. Earlier days keep the head count and the zones that they had."""
    described, fields = _described(
        pen, file, name=name, head_count=head_count, feeding=feeding, feeding_times=feeding_times
    )
    for field in (each.name.lower() for each in clear or ()):
        described.ClearField(field)
        fields.append(field)
    thresholds = op.given(
        serious_fight_s=serious_fight_s,
        repeated_fights=repeated_fights,
        score_drop=score_drop,
        silent_s=silent_s,
        every_flag=every_flag,
    )
    if thresholds:
        described.thresholds.CopyFrom(client.pen(pen).thresholds)
        for key, value in thresholds.items():
            setattr(described.thresholds, key, value)
        fields.append("thresholds")
    client.put_pen(described, op.fields_of(dict.fromkeys(fields)), op.farm_time(client, pen, since))
    print(f"Changed {pen}.")


@app.command("list")
@connected
def list_pens(
    client: "Client",
    farm: Annotated[str, typer.Argument(metavar="[FARM]")] = "",
    json: op.Json = False,
) -> None:
    """List the pens."""
    import time

    from penwatch.setups import group_at

    def state(pen: "Pen") -> str:
        now_s = time.time()
        group, snoozed = group_at(pen, now_s), any(snooze.until_s > now_s for snooze in pen.snoozes)
        return ", ".join(
            [
                "empty" if group.empty else "settling" if group.settled_s > now_s else "stocked",
                *["snoozed"] * snoozed,
            ]
        )

    op.show(
        client.pens(farm),
        json,
        lambda p: {
            "pen": p.id,
            "head_count": p.head_count or "estimated",
            "state": state(p),
            "name": p.name,
        },
    )


@app.command()
@connected
def scores(client: "Client", parent: op.Parent = "", json: op.Json = False) -> None:
    """Each pen's last 24 hours, worst first."""
    found = [score for each in op.parents(client, parent) for score in client.scores(each)]
    op.show(
        sorted(found, key=lambda score: (not score.period.HasField("score"), score.period.score)),
        json,
        lambda score: {
            "pen": score.period.pen_id,
            "score": score.period.score if score.period.HasField("score") else "",
            "usual": score.trend.usual if score.trend.days else "",
            "watched": f"{score.period.observed_s / 3600:.1f} h",
            "until": op.ago(score.period.end_s),
            "fights": score.period.fights,
            "note": score.period.no_score_reason or " ".join(score.period.advice[:1]),
        },
    )
    if not json:
        for name, standing in sorted(
            {(model.name, model.standing) for score in found for model in score.models}
        ):
            print(f"{name}: {''.join(filter(str.isprintable, standing))}")


@app.command("group-changed")
@connected
def group_changed(
    client: "Client",
    pen: op.PenId,
    head_count: HeadCount = None,
    since: op.Since = None,
    settling: Annotated[
        str, typer.Option(metavar="DURATION", help="How long they take to settle.")
    ] = "1d",
) -> None:
    """Say that the pen holds other animals, which restarts identities and baselines."""
    _change_group(client, pen, since, head_count=head_count, settling_s=op.duration_s(settling))
    print(f"{pen} has a new group.")


@app.command()
@connected
def empty(client: "Client", pen: op.PenId, since: op.Since = None) -> None:
    """Say that the pen is empty. It is not analysed until its group changes."""
    _change_group(client, pen, since, empty=True)
    print(f"{pen} is empty.")


def _change_group(client: "Client", pen: str, since: str | None, **more: Any) -> None:
    from penwatch.client.calls import seconds
    from penwatch.v1.registry_pb2 import ChangeGroupRequest

    client.call(
        ChangeGroupRequest(pen_id=pen, since_s=seconds(op.farm_time(client, pen, since)), **more)
    )


@app.command()
@connected
def snooze(
    client: "Client",
    pen: op.PenId,
    duration: Annotated[str, typer.Argument(help="Such as 2h or 7d; 0 ends the snooze.")],
    kinds: Annotated[list[Kind] | None, typer.Option("--kind", help="By default all.")] = None,
) -> None:
    """Keep a pen's alerts from webhooks for a while."""
    from penwatch.v1.registry_pb2 import SnoozePenRequest

    names = [f"ALERT_KIND_{kind.name}" for kind in kinds or ()]
    snoozes = client.call(
        SnoozePenRequest(pen_id=pen, kinds=names, duration_s=op.duration_s(duration))
    ).pen.snoozes
    until_s = max((each.until_s for each in snoozes), default=0)
    print(
        f"{pen} has snoozes until {op.days_of(client, pen).iso(until_s)}."
        if until_s
        else f"{pen} has no snooze."
    )


@app.command()
@connected
def void(client: "Client", pen: op.PenId, start: op.From = None, end: op.To = None) -> None:
    """Delete what was recorded in a range of whole minutes, which becomes unknown time."""
    from penwatch.client.calls import seconds
    from penwatch.clock import clock
    from penwatch.v1.welfare_pb2 import VoidRangeRequest

    if not (start and end):
        raise PenwatchError("give both --from and --to")
    start_s, end_s = map(seconds, op.farm_span(client, pen, start, end))
    response, days = (
        client.call(VoidRangeRequest(pen_id=pen, start_s=start_s, end_s=end_s)),
        op.days_of(client, pen),
    )
    print(
        f"Voided {clock(response.voided_s)} from {days.iso(response.span.start_s)} to"
        f" {days.iso(response.span.end_s)}."
    )


@app.command()
@connected
def remove(
    client: "Client",
    pen: op.PenId,
    with_history: Annotated[
        bool, typer.Option("--with-history", help="Delete its cameras and all its records.")
    ] = False,
) -> None:
    """Remove a pen."""
    from penwatch.v1.registry_pb2 import DeletePenRequest

    try:
        client.call(DeletePenRequest(pen_id=pen, with_history=with_history))
    except ConflictError as error:
        raise ConflictError(f"{error}, by --with-history") from None
    print(f"Removed {pen}.")
