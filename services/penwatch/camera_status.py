"""A camera's status as it stands now, from the last one that was reported."""

from penwatch.v1.registry_pb2 import CAMERA_STATE_UNSPECIFIED, Camera, CameraStatus

LEASE_S = 15


def current_status(camera: Camera, stored: bytes, now_s: float) -> CameraStatus:
    status = CameraStatus.FromString(stored)
    if camera.paused or now_s - status.reported_s > LEASE_S:
        where = f"of the site {camera.site}" if camera.site else "at the centre"
        status.state = CAMERA_STATE_UNSPECIFIED
        status.reason = (
            "it is paused"
            if camera.paused
            else f"no ingest replica {where} is reporting it"
            if camera.url
            else "no frames are being pushed"
        )
    return status
