"""What the class names of a data set or of a model mean to Penwatch."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from penwatch.activity import ACTIVITIES
from penwatch.errors import PenwatchError

# The first four are in the order of activity.STATES: a plain sheep's activity is unknown.
KINDS = (*ACTIVITIES, "sheep", "aggression", "ignore")
SHEEP, AGGRESSION, IGNORE = 3, 4, 5
YAML_SUFFIXES = (".yaml", ".yml")
_SPELLINGS = (
    "standing stand stands walking",
    "lying laying lie lay lies",
    "eating eat eats feeding grazing",
    "sheep sheeps lamb lambs ewe ewes ram rams",
    "aggression aggressive fight fights fighting attack",
)
_KIND_OF_WORD = {word: kind for kind, words in enumerate(_SPELLINGS) for word in words.split()}
_FILLERS = {"down", "up", "behavior", "behaviour"}
ClassMap = Mapping[str, int]


def parse_class_map(pairs: Sequence[str]) -> ClassMap:
    """From NAME=MEANING, where NAME may also be a class's number."""
    classes = {}
    for pair in pairs:
        name, _, meaning = pair.rpartition("=")
        kind = kind_of(meaning, {"ignore": IGNORE})
        if not name.strip() or kind is None:
            raise PenwatchError(
                f"--class takes NAME=MEANING, with one of {', '.join(KINDS)}: {pair!r}"
            )
        classes[name.strip().casefold()] = kind
    return classes


def kind_of(name: str, classes: ClassMap) -> int | None:
    """None for a name with a word that is not understood, such as "not eating" or "sheep dog"."""
    if (kind := classes.get(name.strip().casefold())) is not None:
        return kind
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    kinds = {_KIND_OF_WORD.get(word) for word in words if word not in _FILLERS}
    if len(kinds) > 1:
        kinds.discard(SHEEP)
        return kinds.pop() if len(kinds) == 1 else None
    return kinds.pop() if kinds else None


def read_names(path: Path) -> dict[int, str]:
    """The classes by number, from a list of lines or a YAML file. Empty if it lists none."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if path.suffix.lower() not in YAML_SUFFIXES:
        return numbered([line for line in map(str.strip, text.splitlines()) if line[:1] not in "#"])
    document = read_yaml(text, str(path))
    if not isinstance(document, dict):
        return {}
    fields = {str(key).casefold(): value for key, value in document.items()}
    names = numbered(fields.get("names", []))
    if "names" in fields and (not names or fields.get("nc", str(len(names))) != str(len(names))):
        raise PenwatchError(f"{path}: names must list or number the classes, as many as nc says")
    return names


def read_yaml(text: str, origin: str) -> Any:
    """Every scalar stays text, so a class called "no" or "01" keeps its name."""
    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise PenwatchError(f"{origin} is not valid YAML: {error}") from error


def numbered(names: Any) -> dict[int, str]:
    if isinstance(names, dict) and all(str(number).isdecimal() for number in names):
        return {int(number): str(name) for number, name in names.items()}
    return dict(enumerate(map(str, names))) if isinstance(names, list) else {}
