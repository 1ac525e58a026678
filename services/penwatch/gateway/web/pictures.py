"""Finding the pictures that pages show."""

from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

from penwatch.errors import NotFoundError
from penwatch.gateway.web.visit import Visit
from penwatch.v1 import evidence_pb2 as api
from penwatch.v1.common_pb2 import Picture
from penwatch.v1.live_pb2 import GetPictureRequest, GetPictureResponse
from penwatch.v1.registry_pb2 import ListCamerasRequest


def latest(visit: Visit, camera_id: str, *, any_age: bool = True) -> GetPictureResponse | None:
    with suppress(NotFoundError):
        return visit.call(GetPictureRequest(camera_id=camera_id, any_age=any_age))
    return None


def last_still(visit: Visit, pen_id: str, start_s: float, end_s: float) -> api.Evidence | None:
    asked = api.ListEvidenceRequest(
        parent_id=pen_id, start_s=start_s, end_s=end_s, kind=api.EVIDENCE_KIND_STILL, page_size=1
    )
    return next(iter(visit.call(asked).evidence), None)


def data_of(visit: Visit, evidence: api.Evidence) -> bytes:
    key = "".join(parse_qs(urlsplit(evidence.url).query).get("key", ()))
    if not key:
        raise NotFoundError(evidence.reason)
    return visit.call(api.ReadEvidenceRequest(evidence_id=evidence.id, key=key)).data


def picture_of(visit: Visit, still: api.Evidence) -> Picture | None:
    shown = {name: getattr(still, name) for name in ("time_s", "width", "height", "frame")}
    with suppress(NotFoundError):
        return Picture(jpeg=data_of(visit, still), **shown)
    return None


def backdrop(visit: Visit) -> Picture | None:
    """The view of the pen's scoring camera. One that only has uploads gives only stills."""
    for camera in visit.call(ListCamerasRequest(parent_id=visit.pen_id)).cameras:
        if not camera.pictures_only and (found := latest(visit, camera.id)):
            return found.picture
    still = last_still(visit, visit.pen_id, 0, 0)
    return picture_of(visit, still) if still else None
