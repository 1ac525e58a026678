"""What ingest sends is checked before any of it is stored."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from penwatch.days import DAY_S
from penwatch.errors import LimitError, PenwatchError
from penwatch.names import check_id, pen_of
from penwatch.v1.common_pb2 import Picture, Run
from penwatch.v1.welfare_pb2 import RecordRequest

AHEAD_S = 120
LARGEST_JPEG, LARGEST_RUN, LARGEST_FRAME = 4 * 2**20, 8192, 65_536


@dataclass(frozen=True)
class Checks:
    history_days: float = math.inf

    def check_times(self, times_s: Iterable[float], now_s: float) -> None:
        """A wrong clock must not take the place of seconds to come, or of long ago."""
        for time_s in times_s:
            if not time_s <= now_s + AHEAD_S:
                raise PenwatchError("its time is in the future; check the clock that it came from")
            if time_s < max(now_s - self.history_days * DAY_S, 0):
                raise PenwatchError(
                    f"its time is before the {self.history_days:g} days that are kept;"
                    " check the clock that it came from"
                )


def check_run(run: Run) -> None:
    if (
        not (run.id and run.camera_id)
        or run.ByteSize() > LARGEST_RUN
        or "\0" in run.id + run.camera_id
    ):
        raise PenwatchError("a run needs an id and a camera_id, and can have 8 KiB")
    if run.pen_id:
        check_id(run.camera_id, "camera")
        if pen_of(run.camera_id) != run.pen_id:
            raise PenwatchError("a run's camera must belong to its pen")


def check_picture(picture: Picture) -> None:
    if len(picture.jpeg) > LARGEST_JPEG or picture.frame.ByteSize() > LARGEST_FRAME:
        raise LimitError("a stored picture can have 4 MiB")
    if not (picture.jpeg.startswith(b"\xff\xd8") and picture.width and picture.height):
        raise PenwatchError("a picture needs a JPEG, a width and a height")
    if len(picture.frame.boxes) != 4 * len(picture.frame.scores) or not all(
        map(math.isfinite, picture.frame.boxes)
    ):
        raise PenwatchError("a picture needs four finite numbers for each animal's box")


def check_record(request: RecordRequest) -> None:
    run = request.run
    if not (run.id and run.camera_id and run.width and run.height):
        raise PenwatchError("a run needs an id, a camera_id, a width and a height")
    check_run(run)
    for episode in request.episodes:
        numbers = [*episode.box, episode.start_s, episode.end_s, episode.peak_s, episode.confidence]
        if len(episode.box) != 4 or not all(map(math.isfinite, numbers)):
            raise PenwatchError(
                f"episode {episode.id} needs a box of four values, and finite numbers"
            )
        if episode.initiator not in (0, episode.track_a, episode.track_b):
            raise PenwatchError(f"episode {episode.id} has an initiator that is not in it")
        if len(episode.snapshot) > LARGEST_JPEG:
            raise LimitError("a stored picture can have 4 MiB")
    if not all(0 <= d.start_s < d.end_s <= d.start_s + 60 < 1e11 for d in request.disturbances):
        raise PenwatchError("a disturbance is recorded in spans of 1 to 60 seconds")
