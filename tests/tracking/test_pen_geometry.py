import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.activity import EATING, LYING, STANDING, main_states
from penwatch.floor import FloorMap
from penwatch.frames import read_frames
from penwatch.simulator.detections import simulated_detections
from penwatch.simulator.kinds import View
from penwatch.simulator.life import live
from penwatch.simulator.scenario import Scenario
from penwatch.tracking.service import TrackingService
from penwatch.trials.identity import identity_tally
from penwatch.v1.common_pb2 import Floor, Pen, Run, Zone
from penwatch.v1.tracking_pb2 import TrackRequest
from support import frame_of

SIZE = (640, 480)
CORNERS_M = np.array([[-2, -1.5], [2, -1.5], [2, 1.5], [-2, 1.5]])
TOP, BOTTOM = [0, 0, 1, 0, 1, 0.1, 0, 0.1], [0, 0.8, 1, 0.8, 1, 1, 0, 1]


def tracked(pen, frames):
    request = TrackRequest(
        pen=pen, run=Run(width=640, height=480), frames=[f.to_message() for f in frames]
    )
    return read_frames(TrackingService().track(request).frames, tracked=True)


def through_a_fisheye(points_m):
    """A 160° lens, 2.5 m above the origin."""
    place = points_m @ [1, 1j]
    pixels = np.degrees(np.arctan(np.abs(place) / 2.5)) / 80 * 400 * np.exp(1j * np.angle(place))
    return np.c_[pixels.real + 320, pixels.imag + 240]


@given(st.lists(st.floats(-3, 3), min_size=4, max_size=4))
def test_a_fisheye_s_bending_is_undone(numbers):
    ends_m, picture = np.reshape(numbers, (2, 2)), through_a_fisheye(CORNERS_M) / SIZE
    floor = Floor(picture=picture.ravel(), metres=CORNERS_M.ravel(), fisheye_degrees=160)
    measured = FloorMap(floor, SIZE).metres_between(*through_a_fisheye(ends_m)[:, None])
    assert measured == pytest.approx(np.linalg.norm(ends_m[0] - ends_m[1]), abs=1e-6)


def test_the_service_gives_metres_when_the_pen_has_a_floor():
    floor = Floor(picture=[0, 0, 1, 0, 1, 1, 0, 1], metres=[0, 0, 6.4, 0, 6.4, 4.8, 0, 4.8])
    frames = tracked(Pen(floor=floor), [frame_of(t / 5, (100 + 10 * t, 200)) for t in range(43)])
    assert sum(frame.moved_m.sum() for frame in frames) == pytest.approx(4.2, abs=0.01)


@pytest.mark.parametrize("view", View)
def test_metres_agree_with_what_simulated_animals_walked(view):
    life = live(Scenario(seed=3, seconds=120, view=view))
    tally = identity_tally(life, simulated_detections(life, 5))
    assert tally["measured_m"] == pytest.approx(tally["true_m"], rel=0.15)
    assert tally["lying_m"] < 0.01 * tally["true_m"]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("ZONE_KIND_FEEDER", [EATING, LYING, EATING, STANDING]),
        ("ZONE_KIND_DRINKER", [STANDING, LYING, STANDING, EATING]),
    ],
)
def test_zones_decide_what_is_eating(kind, expected):
    pen = Pen(zones=[Zone(kind=kind, corners=TOP), Zone(kind="ZONE_KIND_IGNORE", corners=BOTTOM)])
    places = [(100, 60), (300, 60), (500, 60), (300, 250), (300, 420)]
    (frame,) = tracked(pen, [frame_of(0, places, [STANDING, LYING, EATING, EATING, STANDING])])
    assert main_states(frame.activities).tolist() == expected


def test_walking_along_the_feeder_is_not_eating():
    pen = Pen(zones=[Zone(kind="ZONE_KIND_FEEDER", corners=TOP)])
    frames = tracked(pen, [frame_of(t / 5, (100 + 12 * t, 60)) for t in range(20)])
    assert main_states(frames[-1].activities) == STANDING
