"""The request and the camera that a thread is working for. Logs show them; calls pass them on."""

import re
import secrets
from collections.abc import Mapping
from contextvars import ContextVar
from typing import NamedTuple

from penwatch.names import PART

REQUEST_HEADER, CAMERA_HEADER = "x-request-id", "penwatch-camera"
REQUEST_ID, CAMERA_ID = re.compile(r"[\w-]{1,64}", re.ASCII), re.compile("/".join([PART] * 3))


class Trace(NamedTuple):
    request_id: str = ""
    camera: str = ""


trace = ContextVar("trace", default=Trace())  # noqa: B039


def trace_of_second(run_id: str, camera_id: str, time_s: float) -> Trace:
    """It can be worked out again from a spooled request, so one id lasts from frame to record."""
    return Trace(f"{run_id[:12]}-{int(time_s)}", camera_id)


def received_trace(headers: Mapping[str, object]) -> Trace:
    """Anybody can send these, so only what has the form of an id is believed."""
    request_id, camera = (str(headers.get(name, "")) for name in (REQUEST_HEADER, CAMERA_HEADER))
    return Trace(
        request_id if REQUEST_ID.fullmatch(request_id) else secrets.token_hex(8),
        camera if CAMERA_ID.fullmatch(camera) else "",
    )


def trace_headers() -> list[tuple[str, str]]:
    pairs = zip((REQUEST_HEADER, CAMERA_HEADER), trace.get(), strict=True)
    return [(name, value) for name, value in pairs if value]
