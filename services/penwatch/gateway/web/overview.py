"""Which pen to walk to: for all farms, or for one."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Response

from penwatch.gateway.rest.routes import FARM
from penwatch.gateway.web.visit import SignedIn
from penwatch.names import farm_of, word_of
from penwatch.v1 import live_pb2 as api
from penwatch.v1.alerts_pb2 import ALERT_STATE_OPEN

router = APIRouter()


@router.get("/")
def all_farms(visit: SignedIn) -> Response:
    return _overview(visit, list(visit.farms.values()))


@router.get(FARM)
def one_farm(visit: SignedIn) -> Response:
    return _overview(visit, [visit.farm])


def _overview(visit: SignedIn, farms: Sequence[Any]) -> Response:
    named = {farm.id: farm for farm in farms}
    asked = api.ListStandingsRequest(parent_id=visit.farm_id)
    pens = [pen for pen in visit.every(asked, "standings") if farm_of(pen.pen_id) in named]
    # A farm takes its place from its worst pen.
    by_farm: dict[str, list[api.Standing]] = {}
    for pen in pens:
        by_farm.setdefault(farm_of(pen.pen_id), []).append(pen)
    return visit.page(
        "overview.html",
        farms=named,
        by_farm=by_farm | {farm_id: [] for farm_id in named if farm_id not in by_farm},
        pens=pens,
        FINE=api.URGENCY_FINE,
        needy=[pen for pen in pens if pen.urgency <= api.URGENCY_WATCH],
        counts=Counter(word_of(pen, "urgency") for pen in pens),
        open_alerts=sum(a.state == ALERT_STATE_OPEN for pen in pens for a in pen.alerts),
        down=[(pen, c) for pen in pens for c in pen.cameras if c.id in pen.down_camera_ids],
    )
