"""Adding and changing farms and pens."""

import itertools
import re
import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from fastapi import APIRouter, Response

from penwatch.days import HOUR_S, zone_names
from penwatch.errors import PenwatchError
from penwatch.gateway.messages import as_json, fill, json_object
from penwatch.gateway.rest.routes import FARM, PEN
from penwatch.gateway.web import pictures
from penwatch.gateway.web.visit import Fields, Form, SignedIn, Visit
from penwatch.gateway.web.words import href, slug
from penwatch.setups import copy_fields, group_at
from penwatch.v1 import registry_pb2 as api
from penwatch.v1.common_pb2 import Pen, Thresholds

LIMITS = ("serious_fight_s", "repeated_fights", "score_drop", "silent_s")
router = APIRouter()


def new_id(visit: Visit, kind: str, name: str, siblings: Iterable[Any]) -> str:
    if not name.strip():
        raise PenwatchError(f"give the {kind} a name")
    first, taken = f"{visit.id}/{slug(name, kind)}".lstrip("/"), {each.id for each in siblings}
    paths = (first + f"-{number}" * (number > 1) for number in itertools.count(1))
    return next(path for path in paths if path not in taken)


def farm_time_s(visit: Visit, text: str) -> float:
    try:
        return visit.days.aware(datetime.fromisoformat(text)).timestamp()
    except ValueError, OverflowError:
        raise PenwatchError(f"a time is written as 2027-03-01T07:30, not {text[:40]!r}") from None


@router.get("/setup")
def farms_page(visit: SignedIn) -> Response:
    return visit.page("setup_farms.html", zones=zone_names())


@router.post("/setup")
def add_farm(visit: SignedIn, form: Form) -> Response:
    farm = _farm(new_id(visit, "farm", form["name"], visit.farms.values()), form)
    visit.call(api.PutFarmRequest(farm=farm, only_new=True))
    return visit.go_to(href(farm.id) + "/setup")


@router.get(FARM + "/setup")
def farm_page(visit: SignedIn) -> Response:
    pens = visit.every(api.ListPensRequest(parent_id=visit.farm_id), "pens")
    return visit.page("setup_farm.html", pens=list(pens), zones=zone_names(), blank=Pen())


@router.post(FARM + "/setup")
def change_farm(visit: SignedIn, form: Form) -> Response:
    visit.call(api.PutFarmRequest(farm=_farm(visit.farm_id, form), fields=["name", "time_zone"]))
    return visit.go_to(href(visit.farm_id) + "/setup")


@router.post(FARM + "/remove")
def remove_farm(visit: SignedIn) -> Response:
    visit.call(api.DeleteFarmRequest(farm_id=visit.farm_id))
    return visit.go_to("/setup")


@router.post(FARM + "/pens")
def add_pen(visit: SignedIn, form: Form) -> Response:
    others = visit.every(api.ListPensRequest(parent_id=visit.farm_id), "pens")
    pen = _pen(new_id(visit, "pen", form["name"], others), form)
    visit.call(api.PutPenRequest(pen=pen, only_new=True))
    return visit.go_to(href(pen.id) + "/setup")


@router.get(PEN + "/setup")
def pen_page(visit: SignedIn) -> Response:
    now_s = time.time()
    return visit.page(
        "setup_pen.html",
        cameras=visit.call(api.ListCamerasRequest(parent_id=visit.pen_id)).cameras,
        group=group_at(visit.pen, now_s),
        snoozed_s=max((s.until_s for s in visit.pen.snoozes if s.until_s > now_s), default=0),
        blank=api.Camera(),
    )


@router.post(PEN + "/setup")
def change_pen(visit: SignedIn, form: Form) -> Response:
    fields = ["name", "head_count", "feeding", "feeding_times_s"]
    return _change(visit, _pen(visit.pen_id, form), fields)


@router.post(PEN + "/thresholds")
def change_thresholds(visit: SignedIn, form: Form) -> Response:
    limits = {name: form.number(name) for name in LIMITS}
    thresholds = Thresholds(every_flag=bool(form["every_flag"]), **limits)
    return _change(visit, Pen(id=visit.pen_id, thresholds=thresholds), ["thresholds"])


@router.post(PEN + "/change-group")
def change_group(visit: SignedIn, form: Form) -> Response:
    visit.call(
        api.ChangeGroupRequest(
            pen_id=visit.pen_id,
            empty=bool(form["empty"]),
            head_count=form.number("head_count"),
            since_s=farm_time_s(visit, form["since"]) if form["since"] else 0,
        )
    )
    return visit.go_to(href(visit.pen_id))


@router.post(PEN + "/snooze")
def snooze(visit: SignedIn, form: Form) -> Response:
    visit.call(api.SnoozePenRequest(pen_id=visit.pen_id, duration_s=HOUR_S * form.number("hours")))
    return visit.go_to(href(visit.pen_id) + "/setup")


@router.post(PEN + "/remove")
def remove_pen(visit: SignedIn, form: Form) -> Response:
    visit.call(api.DeletePenRequest(pen_id=visit.pen_id, with_history=bool(form["with_history"])))
    return visit.go_to(href(visit.farm_id) + "/setup")


@router.get(PEN + "/zones")
def zones_page(visit: SignedIn) -> Response:
    drawing = Pen()
    copy_fields(visit.pen, drawing, ["zones", "floor"])
    return visit.page("zones.html", picture=pictures.backdrop(visit), drawing=as_json(drawing))


@router.post(PEN + "/zones")
def change_zones(visit: SignedIn, form: Form) -> Response:
    fill(pen := Pen(), json_object(form["drawing"]))
    pen.id = visit.pen_id
    return _change(visit, pen, ["zones", "floor"])


def _change(visit: Visit, pen: Pen, fields: list[str]) -> Response:
    visit.call(api.PutPenRequest(pen=pen, fields=fields))
    return visit.go_to(href(pen.id) + "/setup")


def _farm(path: str, form: Fields) -> api.Farm:
    return api.Farm(id=path, name=form["name"].strip(), time_zone=form["time_zone"])


def _pen(path: str, form: Fields) -> Pen:
    pen = Pen(id=path, name=form["name"].strip(), head_count=form.number("head_count"))
    fill(pen, {"feeding": form["feeding"] or 0})
    for text in re.findall(r"[^\s,;]+", form["feeding_times"]):
        if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3])[:.]([0-5][0-9])", text)):
            raise PenwatchError(f"a feeding time is written as 07:30, not {text[:40]!r}")
        pen.feeding_times_s.append(HOUR_S * int(found[1]) + 60 * int(found[2]))
    return pen
