"""Storing evidence: a file, and a row that says what it is."""

from penwatch.storage.files import Files
from penwatch.storage.store import Tables
from penwatch.v1 import evidence_pb2 as api
from penwatch.v1.alerts_pb2 import Alert
from penwatch.v1.common_pb2 import ALERT_KIND_ABNORMAL, ALERT_KIND_CAMERA_SILENT, Picture
from penwatch.v1.evidence_pb2 import Evidence

# An alert's picture is from no further off than this, and its clip is asked for only within it.
NEAR_S = 900
SHOWN = slice(1, None)


def of_picture(path: str, kind: api.EvidenceKind, picture: Picture) -> Evidence:
    shown = {name: getattr(picture, name) for name in ("camera_id", "time_s", "width", "height")}
    return Evidence(
        id=path, kind=kind, frame=picture.frame if picture.HasField("frame") else None, **shown
    )


class Exhibits:
    def __init__(self, files: Files) -> None:
        self.files = files

    def put(self, db: Tables, evidence: Evidence, data: bytes, now_s: float) -> None:
        """With no data it has failed, unless it is ready from before."""
        if data:
            self.files.put(evidence.id, data)
        elif db.evidence.first("id", id=evidence.id, size_bytes=SHOWN, stored_s=SHOWN):
            return
        evidence.state = api.EVIDENCE_STATE_READY if data else api.EVIDENCE_STATE_FAILED
        evidence.size_bytes = len(data)
        db.evidence.store(evidence, stored_s=now_s, wanted="")

    def expect(self, db: Tables, evidence: Evidence, now_s: float, *, ask: bool = False) -> None:
        """With `ask`, the camera's next heartbeat asks for it."""
        if not db.evidence.first("id", id=evidence.id, stored_s=SHOWN):
            evidence.state = api.EVIDENCE_STATE_PENDING
            db.evidence.store(evidence, stored_s=now_s, wanted=evidence.camera_id * ask)

    def for_alert(self, db: Tables, alert: Alert, now_s: float) -> None:
        """The picture nearest in time, and a clip if the camera's packets may still be at hand."""
        silent = alert.kind == ALERT_KIND_CAMERA_SILENT
        picture = self._picture(
            db, alert, alert.start_s if silent else alert.seen_s, any_age=silent
        )
        snapshot = of_picture(alert.snapshot.id, api.EVIDENCE_KIND_SNAPSHOT, picture)
        snapshot.reason = "" if picture.jpeg else "the camera gave no picture near that time"
        self.put(db, snapshot, picture.jpeg, now_s)
        tracks = list(picture.frame.track_ids)
        if alert.kind == ALERT_KIND_ABNORMAL and alert.track_ids[0] in tracks:
            at = 4 * tracks.index(alert.track_ids[0])
            alert.box[:] = picture.frame.boxes[at : at + 4]
        clip = Evidence(
            id=alert.clip.id,
            kind=api.EVIDENCE_KIND_CLIP,
            camera_id=alert.camera_id,
            time_s=alert.seen_s,
        )
        if now_s - alert.seen_s < NEAR_S:
            self.expect(db, clip, now_s, ask=True)
        else:
            clip.reason = "the video of that time is no longer held"
            self.put(db, clip, b"", now_s)

    def _picture(self, db: Tables, alert: Alert, time_s: float, *, any_age: bool) -> Picture:
        row = db.pictures.first("body", id=alert.camera_id)
        latest = Picture.FromString(row.body) if row else Picture(camera_id=alert.camera_id)
        near = slice(time_s - NEAR_S, time_s + NEAR_S)
        stills = db.evidence.all(
            pen_id=alert.pen_id, kind=api.EVIDENCE_KIND_STILL, time_s=near, stored_s=SHOWN
        )
        best = min(
            (s for s in stills if s.camera_id == alert.camera_id),
            key=lambda s: abs(s.time_s - time_s),
            default=None,
        )
        if best and not any_age and abs(best.time_s - time_s) < abs(latest.time_s - time_s):
            shown = {
                name: getattr(best, name)
                for name in ("camera_id", "time_s", "width", "height", "frame")
            }
            return Picture(jpeg=self.files.get(best.id), **shown)
        return (
            latest
            if any_age or abs(latest.time_s - time_s) < NEAR_S
            else Picture(camera_id=alert.camera_id)
        )
