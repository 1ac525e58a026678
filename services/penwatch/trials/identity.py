"""How long a track stays on one simulated animal, and how well distance is measured."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from penwatch.activity import LYING
from penwatch.floor import FloorMap
from penwatch.frames import Frame
from penwatch.simulator.camera import Camera
from penwatch.simulator.detections import true_boxes
from penwatch.simulator.flock import X, Y
from penwatch.simulator.life import Life
from penwatch.tracking.settings import Settings
from penwatch.tracking.tracker import Tracker
from penwatch.trials.truth import agreement
from penwatch.v1.common_pb2 import Floor

# An animal has changed tracks when another one covers it for most of a period this long.
PERIOD_S = 10


def true_floor(life: Life) -> Floor:
    """Four points as a keeper would mark them, a little inside the pen's corners."""
    camera, far = Camera.over(life.scenario, life.layout), life.layout.far_corner
    metres = np.array([[0.2, 0.2], [0.8, 0.2], [0.8, 0.8], [0.2, 0.8]]) * (far.real, far.imag)
    picture = camera.project(np.c_[metres, np.zeros(4)]) / life.scenario.size
    return Floor(picture=picture.ravel(), metres=metres.ravel(), camera_height_m=camera.position[2])


def identity_tally(life: Life, detections: Iterable[Frame]) -> dict[str, float]:
    scenario, changes = life.scenario, 0
    tracker = Tracker(
        Settings.load(), size=scenario.size, floor=FloorMap(true_floor(life), scenario.size)
    )
    holders, changed = np.zeros(scenario.animals, int), np.zeros(scenario.animals, bool)
    walked_m = lying_m = doubt = 0.0
    for _, period in groupby(map(tracker.step, detections), lambda frame: frame.time_s // PERIOD_S):
        frames = list(period)
        times_s = np.array([frame.time_s for frame in frames[::5]])
        counts = agreement(frames[::5], true_boxes(life, times_s))
        now = np.where(2 * counts.max(0) > len(times_s), counts.argmax(0), holders)
        swapped = (now != holders) & (holders > 0)
        changes += int(swapped.sum())
        resting = now[(life.activities(times_s[[0, -1]]) == LYING).all(0) & (now == holders)]
        holders, changed = now, changed | swapped
        ids, moved_m, sure = (
            np.concatenate([getattr(f, name) for f in frames])
            for name in ("track_ids", "moved_m", "identity_confidences")
        )
        walked_m, lying_m = walked_m + moved_m.sum(), lying_m + moved_m[np.isin(ids, resting)].sum()
        doubt -= np.log(sure.clip(1e-6)).sum()
    return {
        "animals": scenario.animals,
        "animal_hours": scenario.animals * scenario.seconds / 3600,
        "ids": tracker.last_id,
        "changes": changes,
        "expected_changes": doubt,
        "never_changed": int((~changed).sum()),
        "measured_m": walked_m,
        "lying_m": lying_m,
        "true_m": float(np.hypot(*np.diff(life.steps[::5, :, [X, Y]], axis=0).T).sum(dtype=float)),
    }
