"""The tracking service. The caller holds the state, so any replica can serve any call."""

import numpy as np

from penwatch.errors import PenwatchError
from penwatch.floor import FloorMap
from penwatch.frames import MOST_ANIMALS, read_frames
from penwatch.tracking.settings import Settings
from penwatch.tracking.tracker import TRACK, Tracker, Tracks
from penwatch.v1.tracking_pb2 import TrackingState, TrackRequest, TrackResponse
from penwatch.zones import Zones

COLUMNS = TRACK.names or ()


class TrackingService:
    def __init__(self) -> None:
        self._settings = Settings.load()

    def track(self, request: TrackRequest) -> TrackResponse:
        state, frames = request.state, read_frames(request.frames, tracked=False)
        time_s = state.time_s if state.HasField("time_s") else None
        if frames and time_s is not None and not frames[0].time_s > time_s:
            raise PenwatchError(f"frame {frames[0].index} is not later than the tracking state")
        pen, size = request.pen, (request.run.width, request.run.height)
        if (pen.zones or pen.HasField("floor")) and not all(size):
            raise PenwatchError("zones and floor points need a run with a width and a height")
        if pen.zones:
            frames = list(map(Zones(pen.zones, size).applied, frames))
        floor = FloorMap(pen.floor, size) if pen.HasField("floor") else None
        tracker = Tracker(
            self._settings, pen.head_count, size, _tracks(state), time_s, state.last_id, floor
        )
        tracked = [tracker.step(frame).to_message() for frame in frames]
        columns = {name: tracker.tracks[name].ravel().tolist() for name in COLUMNS}
        state = TrackingState(time_s=tracker.time_s, last_id=tracker.last_id, **columns)
        return TrackResponse(frames=tracked, state=state)


def _tracks(state: TrackingState) -> Tracks:
    tracks = np.zeros(min(len(state.id), 2 * MOST_ANIMALS), TRACK)
    for name in COLUMNS:
        values = np.array(getattr(state, name))
        if values.size != tracks[name].size or not np.isfinite(values).all():
            raise PenwatchError(f"the tracking state's {name} cannot be read; start a new run")
        tracks[name] = values.reshape(tracks[name].shape)
    return tracks
