"""Keeping a camera's credentials out of its address, and putting them back to dial it."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from penwatch.addresses import PORTS, split_url
from penwatch.errors import PenwatchError

PLACEHOLDER = "{password}"
# It runs to the last @, as people paste passwords that hold @, # or / as they are.
_IN_FRONT = re.compile(r"(\w+://)([^:/?#]*)(?::(.*))?@([^@]*)", re.DOTALL)
_ENCODED = re.compile(r"(?:[^%@#/? ]|%[0-9A-Fa-f]{2})*")
# Some cameras take the password in the path or the query.
_BEHIND = re.compile(
    r"(?<=[?&;_/])((?:login)?(?:pass(?:word|wd)?|pas|pwd?)=|token=)(.+?)(?=&|;|_channel=|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Pasted:
    url: str
    username: str
    password: str | None = field(repr=False)


def without_credentials(given: str) -> Pasted:
    url, username, password = given.strip(), "", None
    found = _IN_FRONT.fullmatch(url)
    # In rtsp://host:554/a@b, what looks like a password is a port and a path.
    if found and not (
        re.match(r"\d{1,5}[/?]", found[3] or "") and re.search(r"\.|^localhost$", found[2])
    ):
        scheme, username, password, rest = found.groups()
        url, username, password = scheme + rest, _decoded(username), password and _decoded(password)
    for behind in {found[2] for found in _BEHIND.finditer(url)} - {PLACEHOLDER}:
        if password not in (None, _decoded(behind)):
            raise PenwatchError("a camera's address may hold only one password")
        password = _decoded(behind)
    url = _BEHIND.sub(lambda found: found[1] + PLACEHOLDER, url)
    if split_url(url, list(PORTS)).fragment or "#" in url:
        raise PenwatchError("a camera's address cannot hold a #; write it as %23")
    return Pasted(url, username, password)


def with_password(url: str, password: str) -> str:
    return url.replace(PLACEHOLDER, quote(password, safe=""))


def _decoded(text: str) -> str:
    """Text that could not be part of a proper address was never encoded."""
    return unquote(text) if _ENCODED.fullmatch(text) else text
