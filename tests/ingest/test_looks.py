import math
from collections import Counter
from itertools import accumulate, pairwise
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.ingest import view
from penwatch.ingest.sampling import choose
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario


def chosen(times_s, duration_s, every_frame=False):
    return list(
        choose(
            [SimpleNamespace(time_s=t, duration_s=duration_s, is_shortcut=False) for t in times_s],
            every_frame,
        )
    )


@pytest.mark.parametrize(("fps", "looks"), [(0.5, 10), (1, 20), (5, 100), (12.5, 200), (30, 200)])
def test_at_most_ten_choices_a_second_stand_for_all_of_the_time(fps, looks):
    result = chosen(np.arange(20 * fps) / fps, 1 / fps)
    assert len(result) == looks
    assert sum(look.end_s - look.start_s for look in result) == pytest.approx(20)


def test_a_gap_stays_unknown():
    result = chosen([0, 0.5, 100, 100.5], 0.5)
    assert sum(look.end_s - look.start_s for look in result) == 2


@given(st.lists(st.floats(0.001, 6), min_size=1, max_size=60), st.floats(0.01, 10), st.booleans())
def test_no_time_counts_twice_and_no_second_is_shared_with_another_seconds_frame(
    steps, duration_s, every_frame
):
    result = chosen(accumulate(steps), duration_s, every_frame)
    assert all(a.end_s <= b.start_s for a, b in pairwise(result))
    assert all(
        look.start_s <= look.source.time_s <= look.end_s <= look.source.time_s + 2.5
        for look in result
    )
    claims = {
        (second, math.floor(look.source.time_s))
        for look in result
        for second in range(math.floor(look.start_s), math.ceil(look.end_s))
    }
    assert set(Counter(second for second, _ in claims).values()) == {1}


def test_a_black_picture_is_blank_despite_noise_and_a_caption():
    pixels = np.random.default_rng(0).integers(0, 12, (480, 640, 3), np.uint8)
    cv2.putText(pixels, "2027-03-01 08:00:00", (10, 25), 0, 0.6, (255, 255, 255))
    assert view.is_blank(view.thumbnail(pixels))


def test_a_dim_pen_is_not_blank_and_only_a_pan_moves_its_view():
    renderer = Renderer(live(Scenario(seconds=2)))
    first, second = renderer.shot(0), renderer.shot(0.2)
    before, animals = view.thumbnail(first.pixels), second.boxes / view.SHRINK
    assert not view.is_blank(view.thumbnail(first.pixels // 6))
    assert not view.has_moved(before, view.thumbnail(second.pixels), animals)
    assert view.has_moved(before, view.thumbnail(np.roll(second.pixels, (6, 8), (0, 1))), animals)
