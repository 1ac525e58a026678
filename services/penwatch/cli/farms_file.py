"""The YAML file in which an operator lists farms, their pens and their cameras."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from penwatch.cli.pen_file import PenFile, pen_from
from penwatch.cli.user_yaml import Strict, read_yaml, validated
from penwatch.errors import PenwatchError
from penwatch.names import PART
from penwatch.user_table import plain
from penwatch.v1.common_pb2 import Thresholds
from penwatch.v1.registry_pb2 import ApplyRequest, Camera

MOST_KIB = 4096


def _id(given: object) -> str:
    if not re.fullmatch(PART, text := str(given).strip().lower()):
        raise ValueError("expected up to 40 small letters, digits, - and _")
    return text


Id = Annotated[str, BeforeValidator(_id)]
Count = Annotated[int, Field(ge=0, le=10**6)]


class _Camera(Strict):
    id: Id
    name: str = ""
    url: str = ""
    username: str = ""
    password: Annotated[str | None, StringConstraints(strip_whitespace=False)] = None
    password_env: str = ""
    certificate_sha256: str = ""
    site: Id | None = None
    profile: Annotated[Literal["fast", "paper"], BeforeValidator(plain)] = "fast"
    detector: str = ""
    model_version: Count = 0
    pictures_only: bool = False
    paused: bool = False


class _Thresholds(Strict):
    serious_fight_s: Count = 0
    repeated_fights: Count = 0
    score_drop: Count = 0
    silent_s: Count = 0
    every_flag: bool = False


class _Pen(PenFile):
    id: Id
    thresholds: _Thresholds = _Thresholds()
    cameras: list[_Camera] = []


class _Farm(Strict):
    id: Id
    name: str = ""
    time_zone: str
    pens: list[_Pen] = []


class _FarmsFile(Strict):
    farms: list[_Farm]


def read_farms(path: Path) -> ApplyRequest:
    request = ApplyRequest()
    for farm in validated(_FarmsFile, read_yaml(path, MOST_KIB, "farms:"), path).farms:
        request.farms.add(**farm.model_dump(exclude={"pens"}))
        for given in farm.pens:
            pen = pen_from(given, path.parent, f"{path}: {farm.id}/{given.id}")
            pen.id = f"{farm.id}/{given.id}"
            if (thresholds := Thresholds(**given.thresholds.model_dump())).ByteSize():
                pen.thresholds.CopyFrom(thresholds)
            request.pens.append(pen)
            request.cameras.extend(
                _camera(each, f"{pen.id}/{each.id}", path) for each in given.cameras
            )
    ids = set[str]()
    for each in (each for kind in (request.farms, request.pens, request.cameras) for each in kind):
        if each.id in ids:
            raise PenwatchError(f"{path}: {each.id} is given twice")
        ids.add(each.id)
    return request


def _camera(given: _Camera, camera_id: str, path: Path) -> Camera:
    values = given.model_dump(exclude={"password_env"})
    if given.password_env:
        if given.password:
            raise PenwatchError(f"{path}: {camera_id}: give password or password_env, not both")
        # An empty one, as from a secret that failed to load, would erase the stored password.
        if not os.environ.get(given.password_env):
            raise PenwatchError(
                f"{path}: {camera_id}: the variable that password_env names is empty or not set"
            )
        values["password"] = os.environ[given.password_env]
    values |= {"id": camera_id, "profile": f"PROFILE_{given.profile.upper()}"}
    return Camera(**values)
