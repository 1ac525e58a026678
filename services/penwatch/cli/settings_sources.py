"""A server's settings: flags over the environment, and that over a file."""

import os
import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from pydantic import PositiveFloat, create_model

from penwatch.cli.user_yaml import Strict, read_yaml, validated
from penwatch.errors import PenwatchError
from penwatch.runtime.settings import Settings

PREFIX = "PENWATCH_"
# Those of the client and the tests, and those that Kubernetes sets for a Service called penwatch.
_NOT_OURS = re.compile(r"server|token|config|clips|(.*_)?(service_(host|port.*)|port(_\d+_.*)?)")
_FIELDS: dict[str, Any] = {
    each.name: (PositiveFloat if each.type is float else each.type, each.default)
    for each in fields(Settings)
}
_Given = create_model("_Given", __base__=Strict, **_FIELDS)


def load_settings(
    flags: Mapping[str, Any], file: Path | None, environment: Mapping[str, str] = os.environ
) -> Settings:
    variables = {
        name.removeprefix(PREFIX).lower(): v
        for name, v in environment.items()
        if name.startswith(PREFIX)
    }
    if unknown := [
        name for name in variables if name not in _FIELDS and not _NOT_OURS.fullmatch(name)
    ]:
        raise PenwatchError(
            f"the variable {PREFIX}{unknown[0].upper()} is not a setting;"
            f" they are {', '.join(_FIELDS)}"
        )
    values: dict[str, Any] = {}
    for origin, given in (
        (file, read_yaml(file, 64, "listen: 127.0.0.1:50051") if file else {}),
        (
            "the environment",
            {name: value for name, value in variables.items() if name in _FIELDS and value},
        ),
        (
            "the options",
            {
                name: value
                for name, value in flags.items()
                if value is not None and value is not False
            },
        ),
    ):
        for name, value in validated(_Given, given, origin).model_dump(exclude_unset=True).items():
            values[name] = (
                origin.parent / value
                if isinstance(origin, Path) and isinstance(value, Path)
                else value
            )
    return Settings(**values)
