"""Finding the pictures that pages show."""

from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

from penwatch.errors import NotFoundError
from penwatch.gateway.web.visit import Visit
from penwatch.v1 import evidence_pb2 as api
from penwatch.v1.live_pb2 import GetPictureRequest, GetPictureResponse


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
