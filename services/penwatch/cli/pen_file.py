"""The YAML file in which a keeper describes a pen."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from penwatch.cli.user_yaml import Strict, read_yaml, validated
from penwatch.errors import PenwatchError
from penwatch.floor import check_floor
from penwatch.frames import MOST_ANIMALS
from penwatch.user_table import plain
from penwatch.v1.common_pb2 import Floor, Pen, Zone
from penwatch.welfare.tree import load_tree
from penwatch.zones import check_zones

MOST_KIB = 64


def _times_s(value: Any) -> list[int]:
    """07:30, 7.30 or 4:00 pm, in a list or on one line."""
    times_s = []
    for text in map(str, value if isinstance(value, list) else re.split("[,;]", str(value))):
        found = re.fullmatch(r"(\d\d?)[:.h]([0-5]\d)(?::00)? *([ap]m)?", text.strip().lower())
        if not found or int(found[1]) > (12 if found[3] else 23):
            raise ValueError("expected times such as 07:30")
        hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1])
        times_s.append(3600 * hour + 60 * int(found[2]))
    return times_s


def _outlines(value: Any) -> Any:
    """One outline stands for a list of one."""
    first = value[0] if isinstance(value, list) and value else None
    return [value] if isinstance(first, list) and first and isinstance(first[0], str) else value


Points = list[tuple[float, float]]


class _Floor(Strict):
    picture: Points
    metres: Points
    fisheye_degrees: float = 0
    camera_height_m: float = 0


class PenFile(Strict):
    name: str = Field("", max_length=200)
    head_count: int | None = Field(None, ge=1, le=MOST_ANIMALS)
    feeding: Annotated[Literal["timed", "ad_lib"] | None, BeforeValidator(plain)] = None
    feeding_times: Annotated[list[int], BeforeValidator(_times_s), Field(max_length=48)] = []
    zones: dict[
        Literal["feeder", "drinker", "ignore"], Annotated[list[Points], BeforeValidator(_outlines)]
    ] = {}
    floor: _Floor | None = None
    tree: Path | None = None


def read_pen(path: Path) -> Pen:
    return pen_from(
        validated(PenFile, read_yaml(path, MOST_KIB, "head_count: 12"), path), path.parent, path
    )


def pen_from(given: PenFile, folder: Path, origin: object) -> Pen:
    if given.feeding == "ad_lib" and given.feeding_times:
        raise PenwatchError(f"{origin}: a pen that is fed ad lib has no feeding_times")
    pen = Pen(
        name=given.name,
        head_count=given.head_count,
        feeding=given.feeding and f"FEEDING_{given.feeding.upper()}",
        feeding_times_s=given.feeding_times,
        zones=[
            Zone(kind=f"ZONE_KIND_{kind.upper()}", corners=sum(corners, ()))
            for kind, outlines in given.zones.items()
            for corners in outlines
        ],
        tree=json.dumps(load_tree(folder / given.tree)) if given.tree else "",
    )
    try:
        check_zones(pen.zones)
        if floor := given.floor:
            points: dict[str, Any] = {
                "picture": sum(floor.picture, ()),
                "metres": sum(floor.metres, ()),
            }
            pen.floor.CopyFrom(Floor(**floor.model_dump() | points))
            check_floor(pen.floor)
    except PenwatchError as error:
        raise PenwatchError(f"{origin}: {error}") from error
    return pen
