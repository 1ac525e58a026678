"""What an operator's commands share: ids, times in a farm's zone, and tables."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any

import typer

from penwatch.errors import ConflictError, NotFoundError, PenwatchError

if TYPE_CHECKING:
    from penwatch.client import Client
    from penwatch.days import Days

FarmId = Annotated[str, typer.Argument(metavar="FARM")]
PenId = Annotated[str, typer.Argument(metavar="FARM/PEN")]
CameraId = Annotated[str, typer.Argument(metavar="FARM/PEN/CAMERA")]
Parent = Annotated[str, typer.Argument(metavar="[FARM[/PEN]]", help="By default every farm.")]
Name = Annotated[str | None, typer.Option(metavar="TEXT", help="As people should see it.")]
Json = Annotated[bool, typer.Option("--json", help="Every field, an object a line.")]
_IN_ZONE = "As 2027-03-01T07:30, in the farm's time zone unless it has an offset."
From = Annotated[str | None, typer.Option("--from", metavar="TIME", help=_IN_ZONE)]
To = Annotated[str | None, typer.Option("--to", metavar="TIME")]
Since = Annotated[str | None, typer.Option(metavar="TIME", help=f"If not from now. {_IN_ZONE}")]
UNITS_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def days_of(client: "Client", path: str) -> "Days":
    from penwatch.days import Days

    return Days.of(client.farm(path.partition("/")[0]).time_zone)


def parsed_time(text: str, option: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise PenwatchError(
            f"{option} must have the year first, as in 2027-03-01T07:30, not {text!r}"
        ) from None


def farm_time(client: "Client", path: str, text: str | None) -> datetime | None:
    return days_of(client, path).aware(parsed_time(text, "a time")) if text else None


def farm_span(
    client: "Client", path: str, start: str | None, end: str | None
) -> tuple[datetime | None, datetime | None]:
    first, last = (farm_time(client, path, text) for text in (start, end))
    if first and first.timestamp() >= (last or datetime.now(UTC)).timestamp():
        raise PenwatchError(f"--from must be before {'--to' if last else 'now'}")
    return first, last


def duration_s(text: str) -> float:
    if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd])|0", text.strip().lower())):
        raise PenwatchError(f"a duration is written as 90s, 30m, 12h or 7d, not {text!r}")
    return float(found[1]) * UNITS_S[found[2]] if found[1] else 0


def ago(time_s: float) -> str:
    if not time_s:
        return "never"
    return f"{timedelta(seconds=max(round(datetime.now(UTC).timestamp() - time_s), 0))} ago"


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def fields_of(changes: Mapping[str, Any]) -> list[str]:
    if not changes:
        raise PenwatchError("give at least one option to change")
    return list(changes)


def check_new(get: Callable[[str], object], path: str) -> None:
    try:
        get(path)
    except NotFoundError:
        return
    raise ConflictError(f"{path} exists already; change it with `set`")


def parents(client: "Client", parent: str) -> list[str]:
    return [parent] if parent else [farm.id for farm in client.farms()]


def as_json(message: Any) -> str:
    from google.protobuf.json_format import MessageToDict

    return json.dumps(MessageToDict(message, preserving_proto_field_name=True), ensure_ascii=False)


def show(
    messages: Iterable[Any], in_json: bool, row_of: Callable[[Any], Mapping[str, object]]
) -> None:
    if in_json:
        for message in messages:
            print(as_json(message))
        return
    rows = [row_of(message) for message in messages]
    table = [[name.upper().replace("_", " ") for name in row] for row in rows[:1]]
    table += [
        ["".join(filter(str.isprintable, str(value))) for value in row.values()] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print(
        "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
        or "There are none."
    )
