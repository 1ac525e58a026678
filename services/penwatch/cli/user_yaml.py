"""YAML files as people write them. No message quotes a line, which might hold a password."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from penwatch.errors import PenwatchError
from penwatch.user_table import plain

MOST_DEPTH = 10
M = TypeVar("M", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and (
            unknown := [key for key in given if key not in cls.model_fields]
        ):
            raise ValueError(f"{unknown[0][:40]}: not one of {', '.join(cls.model_fields)}")
        return given


def read_yaml(path: Path, most_kib: int, example: str) -> dict[str, Any]:
    """Keys are made plain, and values stay text, so that a pen called 007 or No keeps its name."""
    if path.stat().st_size > 1024 * most_kib:
        raise PenwatchError(f"{path} is too large; the limit is {most_kib} KiB")
    try:
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise PenwatchError(f"{path} is not valid YAML: line {line}: {error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise PenwatchError(f"{path} is not valid YAML, in UTF-8 or UTF-16") from error
    if not isinstance(root, yaml.MappingNode):
        raise PenwatchError(f"{path} must hold lines such as '{example}'")
    return _values(root, path, set())


def validated(model: type[M], values: Mapping[str, Any], origin: object) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        reason, given = fault["msg"].removeprefix("Value error, "), fault["input"]
        if fault["type"] == "missing":
            reason = "missing" if isinstance(fault["loc"][-1], str) else "a point lacks its y"
        elif fault["type"] == "model_type":
            reason = "expected lines of 'key: value'"
        elif isinstance(given, str) and "://" not in given and "password" not in fault["loc"]:
            reason += f", not {given[:60]!r}"
        raise PenwatchError(
            ": ".join([str(origin), *_place(values, fault["loc"]), reason])
        ) from error


def _place(values: Any, steps: Sequence[str | int]) -> list[str]:
    """An entry of a list is named by its id, if it has one."""
    names = []
    for step in steps:
        try:
            values = values[step]
        except (LookupError, TypeError):
            values = None
        if isinstance(step, str) and step != "[key]":
            names.append(step)
        elif isinstance(values, dict) and isinstance(step, int):
            names.append(str(values.get("id", f"number {step + 1}")))
    return names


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
