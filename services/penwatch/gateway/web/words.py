"""How the pages say things."""

import re
import time
import unicodedata
from typing import Any

from penwatch.days import DAY_S, HOUR_S, Days
from penwatch.gateway.rest.routes import FARM, PEN

URGENCIES = {
    "go": "Go now",
    "watch": "Keep an eye",
    "unknown": "Not known",
    "fine": "Fine",
    "empty": "Empty",
}
KINDS = {
    "fighting": "Fighting",
    "abnormal": "An animal needs a look",
    "downed": "An animal is down",
    "falling-score": "The score is falling",
    "camera-silent": "A camera is down",
    "camera-moved": "A camera has moved",
}
CAMERA_STATES = {
    "": "Not running",
    "connecting": "Connecting",
    "live": "Live",
    "offline": "No connection",
    "unusable": "No usable picture",
    "waiting": "Waiting for a service",
}


def href(path: str, kind: str = "cameras") -> str:
    """The page of a farm, a pen, or something of that `kind` in a pen."""
    farm, *rest = path.split("/")
    if not rest:
        return FARM.format(farm=farm)
    return "/".join([PEN.format(farm=farm, pen=rest[0]), *[kind] * (len(rest) > 1), *rest[1:]])


def name_of(named: Any) -> str:
    return str(named.name or named.id.rpartition("/")[2])


def slug(name: str, kind: str) -> str:
    """A part of an id, with room left for a number."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:32].rstrip("-") or kind


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + "." * (text[-1:] not in ".?!")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def lasting(seconds: float) -> str:
    if seconds >= 2 * DAY_S:
        return f"{seconds // DAY_S:.0f} days"
    hours, minutes = divmod(int(seconds // 60), 60)
    if hours:
        return f"{hours} h" + f" {minutes} min" * (minutes > 0 and seconds < 6 * HOUR_S)
    return f"{minutes} min" if minutes else f"{seconds:.0f} s"


def ago(time_s: float) -> str:
    since_s = time.time() - time_s
    return f"{lasting(since_s)} ago" if since_s >= 60 else "just now"


def when(time_s: float, days: Days) -> str:
    local = days.local(time_s)
    today = local.date() == days.local(time.time()).date()
    return f"{local:%H:%M}" if today else f"{local:%a} {local.day} {local:%b, %H:%M}"
