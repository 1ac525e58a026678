"""The registry's calls on farms, pens and cameras."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from penwatch.addresses import Reach
from penwatch.caller import Caller
from penwatch.camera_status import current_status
from penwatch.days import DAY_S
from penwatch.errors import ConflictError, ForbiddenError, LimitError, PenwatchError
from penwatch.names import farm_of, pen_of
from penwatch.registry import cameras, pens
from penwatch.sealing import Sealer
from penwatch.setups import copy_fields
from penwatch.storage.scopes import visible
from penwatch.storage.store import Store, Tables
from penwatch.v1 import registry_pb2 as api
from penwatch.v1.access_pb2 import ROLE_ADMIN
from penwatch.v1.common_pb2 import AlertKind, Group, Pen, Snooze

LONGEST_SNOOZE_S = LONGEST_SETTLING_S = 30 * DAY_S
MOST_APPLIED = 20_000


class _DryRun(Exception):
    """Leaves the transaction, and so undoes it."""


class RegistryService:
    def __init__(
        self,
        store: Store,
        sealer: Sealer,
        reach: Reach,
        check_tree: Callable[[str], object],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._store, self._sealer, self._reach = store, sealer, reach
        self._check_tree, self._clock = check_tree, clock

    def put_farm(self, request: api.PutFarmRequest) -> api.PutFarmResponse:
        with self._store.writing() as db:
            edit = pens.put_farm(db, request.farm, request.fields)
            return api.PutFarmResponse(farm=db.farms.get(edit.id), created=_created(edit, request))

    def get_farm(self, request: api.GetFarmRequest) -> api.GetFarmResponse:
        with self._store.reading() as db:
            return api.GetFarmResponse(farm=db.farms.get(request.farm_id))

    def list_farms(self, request: api.ListFarmsRequest, caller: Caller) -> api.ListFarmsResponse:
        with self._store.reading() as db:
            rows, token = db.farms.page(request, "id", id=caller.farms)
            return api.ListFarmsResponse(farms=map(db.farms.parsed, rows), next_page_token=token)

    def delete_farm(self, request: api.DeleteFarmRequest) -> api.DeleteFarmResponse:
        with self._store.writing() as db:
            pens.delete_farm(db, request.farm_id)
        return api.DeleteFarmResponse()

    def put_pen(self, request: api.PutPenRequest) -> api.PutPenResponse:
        since_s = pens.past_time(request.since_s, self._clock())
        with self._store.writing() as db:
            edit = pens.put_pen(db, request.pen, request.fields, since_s, self._check_tree)
            return api.PutPenResponse(pen=db.pens.get(edit.id), created=_created(edit, request))

    def get_pen(self, request: api.GetPenRequest) -> api.GetPenResponse:
        with self._store.reading() as db:
            return api.GetPenResponse(pen=db.pens.get(request.pen_id))

    def list_pens(self, request: api.ListPensRequest, caller: Caller) -> api.ListPensResponse:
        with self._store.reading() as db:
            where = visible(db, request.parent_id and farm_of(request.parent_id), caller)
            rows, token = db.pens.page(request, "id", **where)
            return api.ListPensResponse(pens=map(db.pens.parsed, rows), next_page_token=token)

    def delete_pen(self, request: api.DeletePenRequest) -> api.DeletePenResponse:
        with self._store.writing() as db:
            pens.delete_pen(db, request.pen_id, with_history=request.with_history)
        return api.DeletePenResponse()

    def change_group(self, request: api.ChangeGroupRequest) -> api.ChangeGroupResponse:
        since_s = pens.past_time(request.since_s, self._clock())
        settling_s = request.settling_s if request.HasField("settling_s") else DAY_S
        if not 0 <= settling_s <= LONGEST_SETTLING_S:
            raise PenwatchError("a group settles for up to 30 days")
        group = Group(since_s=since_s, empty=request.empty, settled_s=since_s + settling_s)
        with self._store.writing() as db:
            pens.change_group(db, request.pen_id, group, request.head_count)
            return api.ChangeGroupResponse(pen=db.pens.get(request.pen_id))

    def snooze_pen(self, request: api.SnoozePenRequest) -> api.SnoozePenResponse:
        every, now_s = set[Any](AlertKind.values()[1:]), self._clock()
        if not (0 <= request.duration_s <= LONGEST_SNOOZE_S and set(request.kinds) <= every):
            raise PenwatchError("a snooze lasts up to 30 days, and is for known kinds of alert")
        with self._store.writing() as db:
            pen = db.pens.get(db.lock_pen(request.pen_id).pen_id)
            until = {snooze.kind: snooze.until_s for snooze in pen.snoozes}
            until |= dict.fromkeys(request.kinds or every, now_s + request.duration_s)
            kept = [Snooze(kind=kind, until_s=s) for kind, s in sorted(until.items()) if s > now_s]
            copy_fields(Pen(snoozes=kept), pen, ["snoozes"])
            db.pens.store(pen)
        return api.SnoozePenResponse(pen=pen)

    def put_camera(self, request: api.PutCameraRequest) -> api.PutCameraResponse:
        camera, fields = cameras.prepared(request.camera, request.fields, self._reach)
        with self._store.writing() as db:
            edit = cameras.put_camera(db, camera, fields, self._sealer, self._clock())
            created = _created(edit, request)
            cameras.check_one_scores(db, pen_of(camera.id))
            return api.PutCameraResponse(
                camera=self._shown(db.cameras.row(camera.id)), created=created
            )

    def get_camera(self, request: api.GetCameraRequest) -> api.GetCameraResponse:
        with self._store.reading() as db:
            return api.GetCameraResponse(camera=self._shown(db.cameras.row(request.camera_id)))

    def list_cameras(
        self, request: api.ListCamerasRequest, caller: Caller
    ) -> api.ListCamerasResponse:
        with self._store.reading() as db:
            rows, token = db.cameras.page(request, "id", **visible(db, request.parent_id, caller))
        return api.ListCamerasResponse(cameras=map(self._shown, rows), next_page_token=token)

    def delete_camera(self, request: api.DeleteCameraRequest) -> api.DeleteCameraResponse:
        with self._store.writing() as db:
            db.cameras.delete(id=db.cameras.row(request.camera_id).id)
            db.pictures.delete(id=request.camera_id)
        return api.DeleteCameraResponse()

    def confirm_camera(self, request: api.ConfirmCameraRequest) -> api.ConfirmCameraResponse:
        with self._store.writing() as db:
            db.lock_pen(pen_of(request.camera_id))
            camera = db.cameras.get(request.camera_id)
            camera.on_trial = False
            db.cameras.store(camera)
            return api.ConfirmCameraResponse(camera=self._shown(db.cameras.row(camera.id)))

    def apply(self, request: api.ApplyRequest, caller: Caller) -> api.ApplyResponse:
        ids = [each.id for kind in (request.farms, request.pens, request.cameras) for each in kind]
        if len(ids) > MOST_APPLIED:
            raise LimitError(f"one call can apply {MOST_APPLIED} farms, pens and cameras")
        if len(listed := set(ids)) < len(ids):
            raise PenwatchError("a farm, a pen or a camera is given twice")
        for path in ids:
            caller.require(path)
        ready, response = [], api.ApplyResponse()
        for camera in request.cameras:
            with _naming(camera.id):
                ready.append(cameras.prepared(camera, (), self._reach)[0])
        with suppress(_DryRun), self._store.writing() as db:
            for edit in self._edits(db, request, ready):
                if edit.created or edit.fields:
                    if "/" not in edit.id and caller.token.role != ROLE_ADMIN:
                        raise ForbiddenError(
                            f"only an admin may create or change the farm {edit.id}"
                        )
                    response.edits.append(edit)
            for table in (db.pens, db.cameras):
                rows = table.select("id", order="id", farm_id=[farm.id for farm in request.farms])
                response.unlisted_ids.extend(row.id for row in rows if row.id not in listed)
            if request.dry_run:
                raise _DryRun
        return response

    def _edits(
        self, db: Tables, request: api.ApplyRequest, ready: list[api.Camera]
    ) -> Iterator[api.Edit]:
        now_s = self._clock()
        for farm in request.farms:
            with _naming(farm.id):
                yield pens.put_farm(db, farm, ())
        for pen in sorted(request.pens, key=lambda pen: pen.id):
            with _naming(pen.id):
                yield pens.put_pen(db, pen, (), pens.past_time(0, now_s), self._check_tree)
        for camera in ready:
            with _naming(camera.id):
                yield cameras.put_camera(db, camera, (), self._sealer, now_s)
        for pen_id in {pen_of(camera.id) for camera in ready}:
            cameras.check_one_scores(db, pen_id)

    def _shown(self, row: Any) -> api.Camera:
        camera = api.Camera.FromString(row.body)
        camera.status.CopyFrom(current_status(camera, row.status, self._clock()))
        return camera


def _created(edit: api.Edit, request: Any) -> bool:
    """Refusing undoes the transaction."""
    if request.only_new and not edit.created:
        raise ConflictError(f"{edit.id} exists already")
    return edit.created


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except PenwatchError as error:
        raise type(error)(f"{path[:130]}: {error}") from error
