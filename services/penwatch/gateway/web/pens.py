"""A pen's page, and its pictures."""

import time

import numpy as np
from fastapi import APIRouter, Response

from penwatch.days import DAY_S, HOUR_S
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
from penwatch.video.stills import decode_still

TREND_DAYS, HEAT_KEPT_S, FIGHTS_LISTED, LIVE_S = 14, 300, 6, 15
SMALL_SIDE_PX, SMALL_QUALITY = 400, 50
NO_VIEW = np.full((240, 320, 3), 90, np.uint8)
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
def live(visit: SignedIn, after: float | None = None, small: bool = False) -> Response:
    """The first request gives the last picture at once. Later ones wait for a fresh one."""
    camera = visit.call(GetCameraRequest(camera_id=visit.id)).camera
    found = pictures.latest(visit, camera.id, any_age=after is None)
    fresh = bool(found and time.time() - found.picture.time_s < LIVE_S)
    if found and found.picture.time_s == after:
        # The browser has these bytes, and only the words beside them may have changed.
        found.picture.jpeg = b""
    elif found and small:
        pixels = decode_still(found.picture.jpeg).fitted(SMALL_SIDE_PX)
        found.picture.jpeg = encode_jpeg(pixels, SMALL_QUALITY)
    return visit.page("live.html", camera=camera, found=found, fresh=fresh)


@router.get(PEN + "/heat.jpg")
def heat(visit: SignedIn) -> Response:
    picture = pictures.backdrop(visit)
    view = decode_picture(picture.jpeg, "the picture") if picture else NO_VIEW
    asked = history.GetHeatMapRequest(pen_id=visit.pen_id, start_s=time.time() - DAY_S + HOUR_S)
    pixels = heat_overlay(view, visit.call(asked).heat_map)
    caching = {"Cache-Control": f"private, max-age={HEAT_KEPT_S}"}
    return Response(encode_jpeg(pixels, 70), 200, caching, "image/jpeg")


@router.get(PEN + "/evidence/{evidence}")
def evidence(visit: SignedIn) -> Response:
    """Unlike a signed link, this address stays the same, so the browser fetches it once."""
    found = visit.call(GetEvidenceRequest(evidence_id=visit.id)).evidence
    return Ranged(found.id.rpartition("/")[2], pictures.data_of(visit, found), "max-age=3600")
