"""Changing cameras within a transaction, and how they are shown."""

import re
import secrets
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from penwatch.addresses import Reach, endpoint_of
from penwatch.camera_url import without_credentials
from penwatch.errors import ConflictError, LimitError, PenwatchError
from penwatch.inference.model import MODEL_NAME
from penwatch.names import check_id, check_name, pen_of
from penwatch.registry.pens import chosen, differing
from penwatch.sealing import Sealer
from penwatch.setups import copy_fields
from penwatch.storage.store import Tables
from penwatch.v1.registry_pb2 import (
    CAMERA_STATE_CONNECTING,
    PROFILE_PAPER,
    Camera,
    CameraStatus,
    Edit,
    Profile,
)

DIALLING = ("url", "username", "password", "certificate_sha256")
FIELDS = (
    *("name", *DIALLING, "site"),
    *("profile", "detector", "model_version", "pictures_only", "paused"),
)
MOST_CAMERAS, LONGEST_CREDENTIAL = 16, 128
# What the cameras table's `source` says of how frames come.
DIALLED, PUSHED, PAUSED = "dialled", "pushed", "paused"


def prepared(given: Camera, fields: Sequence[str], reach: Reach) -> tuple[Camera, list[str]]:
    """With credentials moved out of the address. It looks names up, so do it before any lock."""
    check_id(given.id, "camera")
    camera, named = Camera(id=given.id), list(fields)
    copy_fields(given, camera, chosen(fields, FIELDS))
    camera.certificate_sha256 = camera.certificate_sha256.replace(":", "").lower()
    if camera.url:
        pasted = without_credentials(camera.url)
        reach.check(*endpoint_of(urlsplit(pasted.url)))
        camera.url = pasted.url
        for name, value in (("username", pasted.username), ("password", pasted.password)):
            if value and getattr(camera, name) not in ("", value):
                raise PenwatchError(
                    f"{given.id} has one {name} in its address, and another beside it"
                )
            if value:
                setattr(camera, name, value)
                named += [name] * bool(fields)
    return camera, named


def put_camera(
    db: Tables, given: Camera, fields: Sequence[str], sealer: Sealer, now_s: float
) -> Edit:
    pen_id = db.lock_pen(pen_of(given.id)).pen_id
    row = db.cameras.row(given.id) if fields else db.cameras.first(id=given.id)
    if not row and len(db.cameras.select("id", pen_id=pen_id)) >= MOST_CAMERAS:
        raise LimitError(f"a pen can have {MOST_CAMERAS} cameras")
    old, camera = (
        db.cameras.parsed(row) if row else Camera(id=given.id, on_trial=True) for _ in range(2)
    )
    copy_fields(given, camera, fields or FIELDS)
    _check(camera)
    sealed = _sealed_password(camera, old, row.sealed if row else b"", sealer)
    camera.ClearField("password")
    camera.has_password = bool(sealed)
    changed = differing(old, camera, FIELDS) + ["password"] * (bool(row) and sealed != row.sealed)
    if changed or not row:
        source = PAUSED if camera.paused else DIALLED if camera.url else PUSHED
        columns: dict[str, Any] = {
            "sealed": sealed,
            "source": source,
            "revision": secrets.token_hex(8),
        }
        if not row or (row.source, row.site) != (source, camera.site):
            columns |= {"owner": "", "changed_s": now_s}
        if source == DIALLED and (not row or {*changed} & {*DIALLING, "site", "paused"}):
            columns["status"] = _connecting(row.status if row else b"", now_s)
        db.cameras.store(camera, **columns)
    return Edit(id=camera.id, created=not row, fields=changed if row else ())


def check_one_scores(db: Tables, pen_id: str) -> None:
    scoring = [c.id for c in db.cameras.all(pen_id=pen_id, order="id") if not c.pictures_only]
    if len(scoring) > 1:
        raise ConflictError(
            f"a pen has one scoring camera, so {scoring[0]} or {scoring[1]} must be pictures_only"
        )


def _connecting(stored: bytes, now_s: float) -> bytes:
    """What was said of the old address is no answer about the new one."""
    status = CameraStatus.FromString(stored)
    status.state, status.reason = CAMERA_STATE_CONNECTING, "it has not been tried yet"
    status.reported_s = now_s
    return status.SerializeToString()


def _sealed_password(camera: Camera, old: Camera, sealed: bytes, sealer: Sealer) -> bytes:
    if camera.HasField("password"):
        try:
            same = bool(sealed) and sealer.open(sealed, "it") == camera.password.encode()
        except ConflictError:
            same = False
        return sealed if same else sealer.seal(camera.password.encode()) if camera.password else b""
    if sealed and camera.url and _host(camera) != _host(old):
        # Or whoever may edit a camera could have its password sent to a server of their own.
        raise ConflictError(f"{camera.id} has a new host or site, so give its password again")
    return sealed if camera.url else b""


def _host(camera: Camera) -> tuple[object, ...]:
    parts = urlsplit(camera.url)
    return (parts.scheme, *endpoint_of(parts), camera.site) if camera.url else ()


def _check(camera: Camera) -> None:
    check_name(camera.name)
    if camera.site:
        check_id(camera.site, "site")
    if max(len(text.encode()) for text in (camera.username, camera.password)) > LONGEST_CREDENTIAL:
        raise PenwatchError(f"a username or a password can have {LONGEST_CREDENTIAL} bytes")
    if not re.fullmatch("([0-9a-f]{64})?", camera.certificate_sha256):
        raise PenwatchError("certificate_sha256 must be 64 hexadecimal digits")
    if camera.detector and not re.fullmatch(MODEL_NAME, camera.detector):
        raise PenwatchError(f"{camera.detector[:80]!r} is not the name of a model")
    if camera.profile not in Profile.values() or (
        camera.profile == PROFILE_PAPER and camera.detector
    ):
        raise PenwatchError("a camera has the profile fast or paper, or else a detector")
