"""The stylesheets and scripts. Their addresses name their content, so browsers keep them."""

import hashlib
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Response

from penwatch.errors import NotFoundError

TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
router = APIRouter()


@cache
def _assets() -> dict[str, tuple[bytes, str]]:
    found = [
        *(files("penwatch.gateway.web") / "static").iterdir(),
        files("penwatch.report") / "templates" / "report.css",
    ]
    contents = {each.name: each.read_bytes() for each in found}
    return {name: (data, hashlib.sha256(data).hexdigest()[:10]) for name, data in contents.items()}


def static(name: str) -> str:
    return f"/static/{name}?v={_assets()[name][1]}"


@router.get("/static/{name}")
async def asset(name: str, v: str = "") -> Response:
    if name not in _assets():
        raise NotFoundError("there is no such file")
    data, digest = _assets()[name]
    # During a rolling upgrade, a page of one version may ask a replica of the other.
    caching = "public, max-age=31536000, immutable" if v == digest else "no-cache"
    return Response(data, 200, {"Cache-Control": caching}, TYPES[name.rpartition(".")[2]])
