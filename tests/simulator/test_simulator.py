from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from penwatch.activity import EATING
from penwatch.boxes import overlap
from penwatch.errors import PenwatchError
from penwatch.simulator.detections import true_boxes
from penwatch.simulator.flock import X, Y
from penwatch.simulator.kinds import Feeding, Light, View
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.trials.scenarios import varied_scenario


@settings(max_examples=15)
@given(st.integers(0, 9999), st.integers(2, 50))
def test_animals_stay_in_the_pen_and_never_jump(seed, animals):
    life = live(
        replace(
            varied_scenario(seed, 30), animals=animals, fights_per_hour=300, visits_per_hour=200
        )
    )
    places = life.steps[..., X] + 1j * life.steps[..., Y]
    assert 0 < places.real.min() < places.real.max() < life.layout.far_corner.real
    assert 0 < places.imag.min() < places.imag.max() < life.layout.far_corner.imag
    assert np.abs(np.diff(places, axis=0)).max() < 0.6


def test_a_seed_fixes_the_pixels_and_the_camera_does_not_change_behaviour():
    scenario = Scenario(seed=4, seconds=5)
    first, again = (Renderer(live(scenario)).shot(3) for _ in range(2))
    assert np.array_equal(first.pixels, again.pixels)
    other = live(replace(scenario, view=View.CORNER, light=Light.INFRARED))
    assert np.array_equal(other.steps, live(scenario).steps)
    assert np.ptp(Renderer(other).shot(3).pixels, axis=2).max() == 0


@pytest.mark.parametrize("view", View)
def test_drawn_boxes_agree_with_boxes_worked_out_from_poses(view):
    life = live(Scenario(seed=2, seconds=5, animals=20, view=view))
    shot = Renderer(life).shot(4)
    fits = overlap(shot.boxes, true_boxes(life, np.array([4.0]))[0]).diagonal()
    assert fits.min() > 0.6
    assert np.median(fits) > 0.8


def test_from_a_corner_animals_hide_one_another():
    shot = Renderer(live(Scenario(seconds=1, animals=40, view=View.CORNER))).shot(0)
    assert shot.visibility.min() < 0.8
    assert shot.visibility.max() == 1


def test_a_feeding_draws_all_but_the_lame_and_ad_lib_draws_few_at_once():
    times_s = np.arange(70.0, 360)
    life = live(Scenario(seed=1, seconds=360))
    eating = (life.activities(times_s) == EATING).mean(0)
    assert eating[life.lameness > 0].max() < 0.4 < 0.6 < eating[life.lameness == 0].min()
    ad_lib = live(Scenario(seed=1, seconds=360, feeding=Feeding.AD_LIB))
    assert 0 < (ad_lib.activities(times_s) == EATING).mean() < 0.5


def test_a_pen_beyond_the_limits_is_refused():
    with pytest.raises(PenwatchError, match="animals must be from 2 to 50, not 51"):
        Scenario(animals=51)
