"""A pen's page, and its pictures."""

import time

from fastapi import APIRouter, Response

from penwatch.days import DAY_S, HOUR_S
from penwatch.errors import NotFoundError
from penwatch.gateway.evidence import Ranged
from penwatch.gateway.rest.routes import CAMERA, PEN
from penwatch.gateway.web import charts, pictures
from penwatch.gateway.web.visit import SignedIn
from penwatch.report.drawing import heat_overlay
from penwatch.setups import group_at
from penwatch.v1 import history_pb2 as history
from penwatch.v1.evidence_pb2 import GetEvidenceRequest
from penwatch.v1.live_pb2 import ListStandingsRequest
from penwatch.v1.registry_pb2 import GetCameraRequest
from penwatch.video.pictures import decode_picture, encode_jpeg

TREND_DAYS, HEAT_KEPT_S, FIGHTS_LISTED, LIVE_S = 14, 300, 6, 15
router = APIRouter()


@router.get(PEN)
def pen_page(visit: SignedIn, camera: str = "") -> Response:
    pen, days, now_s = visit.pen, visit.days, time.time()
    (standing,) = visit.call(ListStandingsRequest(parent_id=pen.id)).standings
    cameras = sorted(standing.cameras, key=lambda each: each.pictures_only)
    shown = next((c for c in cameras if c.id == f"{pen.id}/{camera}"), next(iter(cameras), None))

    def periods(step: history.Step, since_s: float) -> list[history.Period]:
        asked = history.ListPeriodsRequest(parent_id=pen.id, step=step, start_s=since_s)
        return list(visit.call(asked).periods)

    hours = periods(history.STEP_HOUR, now_s - DAY_S + HOUR_S)
    fights = history.ListEpisodesRequest(
        parent_id=pen.id, start_s=now_s - DAY_S, page_size=FIGHTS_LISTED
    )
    return visit.page(
        "pen.html",
        standing=standing,
        group=group_at(pen, now_s),
        cameras=cameras,
        camera=shown,
        hours=hours,
        scored_days=periods(history.STEP_DAY, days.earlier(now_s, TREND_DAYS - 1)),
        fights=visit.call(fights).episodes,
        charts=charts,
        heat_turn=int(now_s // HEAT_KEPT_S),
        now_s=now_s,
    )


@router.get(CAMERA + "/live")
def live(visit: SignedIn, after: float | None = None) -> Response:
    """The first request gives the last picture at once. Later ones wait for a fresh one."""
    camera = visit.call(GetCameraRequest(camera_id=visit.id)).camera
    found = pictures.latest(visit, camera.id, any_age=after is None)
    fresh = bool(found and time.time() - found.picture.time_s < LIVE_S)
    if found and found.picture.time_s == after:
        # The browser has these bytes, and only the words beside them may have changed.
        found.picture.jpeg = b""
    return visit.page("live.html", camera=camera, found=found, fresh=fresh)


@router.get(CAMERA + "/heat.jpg")
def heat(visit: SignedIn) -> Response:
    if not (found := pictures.latest(visit, visit.id)):
        raise NotFoundError("the camera has given no picture to draw on")
    asked = history.GetHeatMapRequest(pen_id=visit.pen_id, start_s=time.time() - DAY_S + HOUR_S)
    pixels = heat_overlay(
        decode_picture(found.picture.jpeg, "the picture"), visit.call(asked).heat_map
    )
    caching = {"Cache-Control": f"private, max-age={HEAT_KEPT_S}"}
    return Response(encode_jpeg(pixels, 70), 200, caching, "image/jpeg")


@router.get(PEN + "/evidence/{evidence}")
def evidence(visit: SignedIn) -> Response:
    """Unlike a signed link, this address stays the same, so the browser fetches it once."""
    found = visit.call(GetEvidenceRequest(evidence_id=visit.id)).evidence
    return Ranged(found.id.rpartition("/")[2], pictures.data_of(visit, found), "max-age=3600")
