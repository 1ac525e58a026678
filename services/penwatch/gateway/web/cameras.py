"""Adding a camera, testing it, confirming it, and uploading its recordings."""

import time
from datetime import timedelta
from typing import Any

from fastapi import APIRouter, Response

from penwatch.days import HOUR_S
from penwatch.errors import PenwatchError
from penwatch.gateway.rest.routes import CAMERA, PEN
from penwatch.gateway.streams import uploading
from penwatch.gateway.web import pictures
from penwatch.gateway.web.setup import farm_time_s, new_id
from penwatch.gateway.web.visit import Fields, Form, SignedIn, Visit
from penwatch.gateway.web.words import href
from penwatch.v1 import registry_pb2 as api
from penwatch.v1.capture_pb2 import UploadOptions
from penwatch.v1.evidence_pb2 import Evidence
from penwatch.video.placing import time_in_name

TEXTS = ("name", "url", "username", "site", "certificate_sha256")
FLAGS = ("pictures_only", "paused")
# Hours after the farm's midnight, and how many days back to look.
LIGHTS, DAYS_BACK = {"day": (9, 16), "night": (22, 28)}, 4
router = APIRouter()


@router.post(PEN + "/cameras")
def add_camera(visit: SignedIn, form: Form) -> Response:
    others = visit.call(api.ListCamerasRequest(parent_id=visit.pen_id)).cameras
    camera = _camera(new_id(visit, "camera", form["name"], others), form)
    visit.call(api.PutCameraRequest(camera=camera, only_new=True))
    return visit.go_to(href(camera.id))


@router.get(CAMERA)
def camera_page(visit: SignedIn) -> Response:
    camera = visit.call(api.GetCameraRequest(camera_id=visit.id)).camera
    on_trial = camera.on_trial and not camera.pictures_only
    stills = {light: _still(visit, *hours) for light, hours in LIGHTS.items() if on_trial}
    return visit.page("camera.html", camera=camera, stills=stills)


@router.post(CAMERA)
def change_camera(visit: SignedIn, form: Form) -> Response:
    fields = [*TEXTS, *FLAGS, *["password"] * bool(form["password"])]
    visit.call(api.PutCameraRequest(camera=_camera(visit.id, form), fields=fields))
    return visit.go_to(href(visit.id))


@router.post(CAMERA + "/confirm")
def confirm(visit: SignedIn) -> Response:
    visit.call(api.ConfirmCameraRequest(camera_id=visit.id))
    return visit.go_to(href(visit.id))


@router.post(CAMERA + "/remove")
def remove(visit: SignedIn) -> Response:
    visit.call(api.DeleteCameraRequest(camera_id=visit.id))
    return visit.go_to(href(visit.pen_id) + "/setup")


@router.get(CAMERA + "/recordings")
def upload_page(visit: SignedIn) -> Response:
    camera = visit.call(api.GetCameraRequest(camera_id=visit.id)).camera
    return visit.page("upload.html", camera=camera)


@router.post(CAMERA + "/recordings")
def upload(visit: SignedIn, name: str = "", start: str = "", replace: bool = False) -> Response:
    if not start and (named := time_in_name(name)):
        start = named.isoformat()
    if not (visit.farm and start):
        raise PenwatchError("the file's name does not say when it began, so give the time")
    options = UploadOptions(camera_id=visit.id, start_s=farm_time_s(visit, start), replace=replace)
    return uploading(visit.calls, options, name, visit.request.headers, visit.secret)


def _camera(path: str, form: Fields) -> api.Camera:
    fields: dict[str, Any] = {name: form[name].strip() for name in TEXTS}
    fields |= {name: bool(form[name]) for name in FLAGS}
    return api.Camera(id=path, password=form["password"] or None, **fields)


def _still(visit: Visit, first_hour: int, last_hour: int) -> Evidence | None:
    days = visit.days
    for back in range(DAYS_BACK):
        day = days.local(time.time()).date() - timedelta(back)
        span_s = (days.at(day, HOUR_S * hour) for hour in (first_hour, last_hour))
        if (still := pictures.last_still(visit, visit.pen_id, *span_s)) and (
            still.camera_id == visit.id
        ):
            return still
    return None
