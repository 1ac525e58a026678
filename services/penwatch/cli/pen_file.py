"""The YAML file in which a keeper describes a pen."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from penwatch.errors import PenwatchError
from penwatch.floor import check_floor
from penwatch.frames import MOST_ANIMALS
from penwatch.user_table import plain
from penwatch.v1.common_pb2 import Floor, Pen, Zone
from penwatch.welfare.tree import load_tree
from penwatch.zones import check_zones

MOST_BYTES = 65_536
MOST_DEPTH = 5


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


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class _Floor(_Strict):
    picture: Points
    metres: Points
    fisheye_degrees: float = 0
    camera_height_m: float = 0


class _PenFile(_Strict):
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
    given = _validated(path)
    if given.feeding == "ad_lib" and given.feeding_times:
        raise PenwatchError(f"{path}: a pen that is fed ad lib has no feeding_times")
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
        tree=json.dumps(load_tree(path.parent / given.tree)) if given.tree else "",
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
        raise PenwatchError(f"{path}: {error}") from error
    return pen


def _validated(path: Path) -> _PenFile:
    if path.stat().st_size > MOST_BYTES:
        raise PenwatchError(f"{path} is too large for a pen file; the limit is 64 KiB")
    try:
        # Nodes keep values as text, so that a pen called 007 or No keeps its name.
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise PenwatchError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(root, yaml.MappingNode):
        raise PenwatchError(f"{path} must hold lines such as 'head_count: 12'")
    try:
        return _PenFile.model_validate(_values(root, path, set()))
    except ValidationError as error:
        fault = error.errors()[0]
        keys = [part for part in fault["loc"] if isinstance(part, str) and part != "[key]"]
        known = (_Floor if len(keys) > 1 else _PenFile).model_fields
        reason = {
            "extra_forbidden": f"not one of {', '.join(known)}",
            "missing": "missing, or a point lacks its y",
        }.get(
            fault["type"], f"{fault['msg'].removeprefix('Value error, ')}, not {fault['input']!r}"
        )
        raise PenwatchError(f"{path}: {': '.join(keys)}: {reason}") from error


def _values(node: yaml.Node, path: Path, met: set[int], depth: int = 0) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if id(node) in met or depth > MOST_DEPTH:
        raise PenwatchError(f"{path}, line {node.start_mark.line + 1}: expected plain values")
    met.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_values(item, path, met, depth + 1) for item in node.value]
    values: dict[str, Any] = {}
    for key, value in node.value:
        name = plain(_values(key, path, met, depth + 1))
        if name in values:
            raise PenwatchError(
                f"{path}, line {key.start_mark.line + 1}: {key.value} is given twice"
            )
        if value.value:
            values[name] = _values(value, path, met, depth + 1)
    return values
