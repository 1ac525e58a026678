"""The YAML file in which a keeper describes a pen."""

import re
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from penwatch.errors import PenwatchError
from penwatch.frames import MOST_ANIMALS
from penwatch.v1.common_pb2 import Pen

MOST_BYTES = 65_536


def _plain(word: object) -> str:
    """Letter case does not matter, nor whether words are joined by a space, - or _."""
    return re.sub(r"[\s_-]+", "_", str(word).strip().lower())


class _PenFile(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: str = Field("", max_length=200)
    head_count: int | None = Field(None, ge=1, le=MOST_ANIMALS)
    feeding: Annotated[Literal["timed", "ad_lib"] | None, BeforeValidator(_plain)] = None


def read_pen(path: Path) -> Pen:
    if path.stat().st_size > MOST_BYTES:
        raise PenwatchError(f"{path} is too large for a pen file; the limit is 64 KiB")
    try:
        # Nodes keep values as text, so that a pen called 007 or No keeps its name.
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise PenwatchError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(root, yaml.MappingNode):
        raise PenwatchError(f"{path} must hold lines such as 'head_count: 12'")
    values: dict[str, str] = {}
    for key, value in root.value:
        where = f"{path}, line {key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode) or not isinstance(value, yaml.ScalarNode):
            raise PenwatchError(f"{where}: expected one plain value")
        if _plain(key.value) in values:
            raise PenwatchError(f"{where}: {key.value} is given twice")
        if value.value:
            values[_plain(key.value)] = value.value
    try:
        pen = _PenFile.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        known = f"not one of {', '.join(_PenFile.model_fields)}"
        reason = (
            known
            if fault["type"] == "extra_forbidden"
            else f"{fault['msg']}, not {fault['input']!r}"
        )
        raise PenwatchError(f"{path}: {fault['loc'][0]}: {reason}") from error
    feeding = pen.feeding and f"FEEDING_{pen.feeding.upper()}"
    return Pen(name=pen.name, head_count=pen.head_count, feeding=feeding)
