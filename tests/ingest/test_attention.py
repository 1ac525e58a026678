import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from penwatch.ingest.attention import attended
from penwatch.ingest.detector import Detections


def looks(places, *, contrast=150, side=12, fight=False):
    """`places` has each frame's left edges of square animals, the look before coming first."""
    thumbnails = [np.full((60, 120), 40, np.uint8) for _ in places]
    for thumbnail, lefts in zip(thumbnails, places, strict=True):
        for number, left in reversed([*enumerate(lefts)]):
            thumbnail[20 : 20 + side, left : left + side] = 40 + contrast // (number + 1)

    def detect(at):
        boxes = 8.0 * np.array([[left, 20, left + side, 20 + side] for left in places[at]])
        fights = np.ones((int(fight), 4))
        return Detections(boxes.reshape(-1, 4), np.ones(len(boxes)), None, fights, None, 0)

    return list(attended(thumbnails, (960, 480), detect))


def test_a_still_or_empty_pen_is_looked_at_once_a_second():
    assert looks([[10, 50]] * 6) == looks([[]] * 6) == [5]


def test_a_running_animal_or_a_fight_in_the_picture_gets_every_frame():
    assert looks([[10 + 14 * n] for n in range(6)], side=6) == [1, 2, 3, 4, 5]
    assert looks([[10, 21]] * 6, fight=True) == [1, 2, 3, 4, 5]


def test_an_animal_that_darts_and_is_back_within_the_second_is_not_missed():
    assert 3 in looks([[10], [10], [10], [24], [10], [10]], side=6)


def test_a_small_shift_matters_only_beside_another_animal():
    alone, touching = ([[10 + min(n, 3), other] for n in range(6)] for other in (80, 2))
    assert len(looks(alone)) < len(looks(touching))


def test_a_dim_pen_is_treated_like_a_bright_one():
    walk = [[10 + 2 * n] for n in range(6)]
    assert [5] != looks(walk, contrast=40) == looks(walk, contrast=200)


@given(st.lists(st.lists(st.integers(0, 119), max_size=4), min_size=2, max_size=7))
def test_the_last_frame_is_always_seen_and_none_twice(places):
    seen = looks(places)
    assert seen == sorted({*seen} - {0})
    assert seen[-1] == len(places) - 1
