"""What can be seen of a camera from outside its threads: its state, counters and last frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from penwatch.v1 import registry_pb2 as api
from penwatch.v1.common_pb2 import Frame, Picture
from penwatch.v1.leases_pb2 import Sightings
from penwatch.video.frame import SourceFrame
from penwatch.video.pictures import encode_jpeg
from penwatch.video.reel import Reel

PICTURE_SIDE_PX, PICTURE_QUALITY, STALE_S = 640, 75, 5


def picture_of(camera_id: str, source: SourceFrame, tracked: Frame | None) -> Picture:
    jpeg, (width, height) = (
        encode_jpeg(source.fitted(PICTURE_SIDE_PX), PICTURE_QUALITY),
        source.size,
    )
    return Picture(
        camera_id=camera_id,
        time_s=source.time_s,
        jpeg=jpeg,
        width=width,
        height=height,
        frame=tracked,
    )


@dataclass
class Meter:
    counts: api.CameraStatus = field(default_factory=api.CameraStatus)
    sightings: Sightings = field(default_factory=Sightings)
    offline: str = ""
    waiting: str = ""
    latest: tuple[SourceFrame, Frame | None] | None = None
    reel: Reel = field(default_factory=Reel)

    def count_tracked(self, frames: Sequence[Frame]) -> None:
        """They are replaced whole, so that a reader's means are of the same frames."""
        self.sightings = Sightings(
            frames=self.sightings.frames + len(frames),
            animals=self.sightings.animals + sum(len(frame.scores) for frame in frames),
            confidence_sum=self.sightings.confidence_sum + sum(sum(f.scores) for f in frames),
        )

    def status(self, now_s: float) -> api.CameraStatus:
        status = api.CameraStatus()
        status.CopyFrom(self.counts)
        if self.offline:
            status.state, status.reason = api.CAMERA_STATE_OFFLINE, self.offline
        elif self.waiting:
            status.state, status.reason = api.CAMERA_STATE_WAITING, self.waiting
        elif not status.last_frame_s:
            status.state, status.reason = api.CAMERA_STATE_CONNECTING, "no frame has come yet"
        elif now_s - status.last_frame_s > STALE_S:
            status.state, status.reason = api.CAMERA_STATE_OFFLINE, "its frames have stopped"
        elif (
            status.last_frame_s - status.last_usable_s > STALE_S
            and status.frames_analysed > STALE_S
        ):
            status.state, status.reason = (
                api.CAMERA_STATE_UNUSABLE,
                "its picture is black, blocked or frozen",
            )
        else:
            status.state = api.CAMERA_STATE_LIVE
        return status
