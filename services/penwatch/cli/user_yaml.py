"""YAML files as people write them. No message quotes a line, which might hold a password."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from penwatch.errors import PenwatchError
from penwatch.user_table import plain

MOST_DEPTH = 10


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
        raise PenwatchError(f"{path} is not valid YAML: {_cause(error)}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise PenwatchError(f"{path} is not valid YAML, in UTF-8 or UTF-16") from error
    if not isinstance(root, yaml.MappingNode):
        raise PenwatchError(f"{path} must hold lines such as '{example}'")
    return _Reader(path, most_kib).values(root)


def _cause(error: yaml.MarkedYAMLError) -> str:
    mark = error.problem_mark
    lines = (mark.buffer or "").split("\n")[: mark.line + 1] if mark else [""]
    for number, line in list(enumerate(lines, 1))[-2:]:
        if re.search(r"(^ *-?|:)[\t\xa0]", line):
            return f"line {number}: write plain spaces, not a tab or a no-break space"
    # PyYAML quotes the name of an unknown alias, which may be a password that begins with *.
    problem = re.sub(
        "alias .*", "alias; put a value that begins with * in quotes", str(error.problem)
    )
    return f"line {mark.line + 1 if mark else 1}: {problem}"


def validated[M: BaseModel](model: type[M], values: Mapping[str, Any], origin: object) -> M:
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


class _Reader:
    """An alias counts each time that it is used, so a small file cannot grow without end."""

    def __init__(self, path: Path, most_kib: int) -> None:
        self._path, self._room = path, 1024 * most_kib

    def values(self, node: yaml.Node, depth: int = 0) -> Any:
        self._room -= len(node.value) or 1
        if self._room < 0 or depth > MOST_DEPTH:
            raise self._fault(node, "too large or too deep, with its aliases written out")
        if node.tag.startswith("!"):
            raise self._fault(node, "put a value that begins with ! in quotes")
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.values(item, depth + 1) for item in node.value]
        values: dict[str, Any] = {}
        for key, value in node.value:
            name, given = plain(self.values(key, depth + 1)), self.values(value, depth + 1)
            if name in values:
                raise self._fault(key, f"{key.value} is given twice")
            if name == "password" and not (given or getattr(value, "style", None)):
                # YAML takes one that begins with # for a comment, and with & for an anchor.
                raise self._fault(key, "put the password in quotes")
            if given or name == "password":
                values[name] = given
        if not isinstance(inherited := values.pop("<<", {}), dict):
            raise self._fault(node, "<< takes the alias of one mapping")
        return inherited | values

    def _fault(self, node: yaml.Node, reason: str) -> PenwatchError:
        return PenwatchError(f"{self._path}, line {node.start_mark.line + 1}: {reason}")
