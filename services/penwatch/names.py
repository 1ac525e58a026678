"""Ids, which are paths: `hill` is a farm, `hill/top` a pen and `hill/top/north` a camera."""

import hashlib
import json
import re
import unicodedata
from typing import Any

from penwatch.errors import PenwatchError

PART = r"[a-z0-9][a-z0-9_-]{0,39}"
FORMS = {
    "farm": "FARM",
    "pen": "FARM/PEN",
    "camera": "FARM/PEN/CAMERA",
    "webhook": "FARM/NAME",
    "site": "SITE",
}
LONGEST_NAME = 200


def check_id(given: str, kind: str) -> None:
    form = FORMS[kind]
    if not re.fullmatch("/".join([PART] * len(form.split("/"))), given):
        raise PenwatchError(
            f"a {kind}'s id has the form {form}, in up to 40 small letters, digits, - and _"
            f" each, not {given[:200]!r}"
        )


def check_name(name: str) -> None:
    """Names are free text, but no terminal should take one for a command."""
    if len(name) > LONGEST_NAME or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise PenwatchError(f"a name must be one line of up to {LONGEST_NAME} characters")


def farm_of(path: str) -> str:
    return path.partition("/")[0]


def pen_of(path: str) -> str:
    return "/".join(path.split("/")[:2])


def digest(*parts: str) -> str:
    """Run and episode ids come from callers, so they are never used as names of files."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def episode_path(pen_id: str, run_id: str, episode_id: str) -> str:
    """With .jpg or .mp4 after it, this is also the id of the episode's evidence."""
    return f"{pen_id}/{digest(pen_id, run_id, episode_id)}"


def word_of(message: Any, field: str) -> str:
    """An enum field as people read it: ALERT_KIND_FALLING_SCORE is falling-score."""
    values = message.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number
    value, prefix = (
        values.get(getattr(message, field), values[0]),
        values[0].name.removesuffix("UNSPECIFIED"),
    )
    return value.name.removeprefix(prefix).lower().replace("_", "-") if value.number else ""
