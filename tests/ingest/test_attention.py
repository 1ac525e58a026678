import math
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.ingest.detector import Detections
from penwatch.ingest.looks import Watcher
from penwatch.ingest.sampling import choose

SIZE, SIDE = (960, 480), 12


class Stage:
    """Square animals on one line, with their left edges at `lefts_at(time_s)`; None is darkness."""

    def __init__(self, lefts_at, *, contrast=150, fight=False, lying=False):
        self.detectors, self.touched_s, self._lefts_at = [None], set(), lefts_at
        self._contrast, self._fight, self._lying = contrast, fight, lying

    def frame(self, index, time_s, duration_s, is_shortcut):
        return SimpleNamespace(
            index=index,
            time_s=time_s,
            duration_s=duration_s,
            is_shortcut=is_shortcut,
            size=SIZE,
            display_size=SIZE,
            grey=lambda _: self._thumbnail(time_s),
            rgb=lambda _: np.array([time_s]),
        )

    def _thumbnail(self, time_s):
        self.touched_s.add(time_s)
        thumbnail, lefts = np.zeros((60, 120), np.uint8), self._lefts_at(time_s)
        if lefts is not None:
            thumbnail[:50] = 40
            for left in map(round, lefts):
                thumbnail[20 : 20 + SIDE, left : left + SIDE] = 40 + self._contrast
        return thumbnail

    def input_sizes(self, *_):
        return [SIZE]

    def detect(self, pixels, *_):
        lefts = self._lefts_at(pixels[0])
        boxes = 8.0 * np.reshape([[left, 20, left + SIDE, 20 + SIDE] for left in lefts], (-1, 4))
        activities = np.eye(3)[[int(self._lying)] * len(boxes)]
        fights = np.ones((int(self._fight), 4))
        return Detections(boxes, np.ones(len(boxes)), activities, fights, None, 0)

    def watched(self, times_s, keyframe_every=0, duration_s=0.1, **how):
        sources = [
            self.frame(n, time_s, duration_s, bool(keyframe_every) and n % keyframe_every == 0)
            for n, time_s in enumerate(times_s)
        ]
        self.watcher = Watcher(self, sources[0], **how)
        return [look.frame for look in self.watcher.looks(choose(sources, every_frame=False))]


def looks_a_second(lefts_at, **how):
    """In the second second, as the first is always watched closely."""
    frames = Stage(lefts_at, **how).watched(np.arange(20) / 10)
    return sum(frame.time_s >= 1 for frame in frames)


def test_a_still_or_empty_pen_is_looked_at_once_a_second():
    assert looks_a_second(lambda _: [10, 25]) == looks_a_second(lambda _: []) == 1


def test_the_faster_an_animal_goes_the_more_often_it_is_looked_at():
    counts = [looks_a_second(lambda s, v=v: [v * s]) for v in (3, 12, 25, 50)]
    assert counts == sorted(set(counts))
    assert (counts[0], counts[-1]) == (1, 10)


def test_a_fight_in_the_picture_gets_five_looks_a_second():
    assert looks_a_second(lambda _: [10, 21], fight=True) == 5


def test_a_ram_that_is_nearly_back_in_place_each_second_is_not_missed():
    def ram(time_s):
        return 40 + time_s - 9 * math.sin(math.pi * (time_s - 0.9)) ** 2

    assert looks_a_second(lambda s: [ram(s), 55]) > 2
    assert looks_a_second(lambda s: [ram(s), 100]) == 1
    assert looks_a_second(lambda s: [ram(s), 55], lying=True) == 1


def test_a_box_that_flickers_over_an_unchanged_picture_costs_no_looks():
    stage = Stage(lambda s: [10, 80] if s < 1.5 else [10])
    stage._thumbnail = lambda _: Stage(lambda _: [10, 80])._thumbnail(0)
    assert [frame.time_s for frame in stage.watched(np.arange(20) / 10)][-2:] == [0.9, 1.9]


def test_a_dim_pen_is_treated_like_a_bright_one():
    dim, bright = (looks_a_second(lambda s: [20 * s], contrast=c) for c in (20, 200))
    assert dim == bright > 1


def test_darkness_is_measured_to_a_tenth_of_a_second():
    stage = Stage(lambda s: None if 2.25 < s < 4.65 else [10])
    frames = stage.watched(np.arange(70) / 10)
    assert stage.watcher.blank_s == pytest.approx(2.4)
    assert sum(frame.end_s - frame.start_s for frame in frames) == pytest.approx(4.6)


def test_a_calm_pen_leaves_the_second_before_each_keyframe_untouched_and_a_busy_one_does_not():
    calm, busy = Stage(lambda _: [10]), Stage(lambda s: [10 + 40 * (s > 3.5)])
    for stage in (calm, busy):
        stage.watched(np.arange(81) / 10, keyframe_every=20)
    assert sorted(s for s in calm.touched_s if s >= 1) == [*range(1, 9)]
    assert {3.5, 3.6} < busy.touched_s


@given(
    st.lists(st.sampled_from([0.04, 0.1, 0.1, 0.3, 0.9, 2.4, 4]), min_size=1, max_size=90),
    st.integers(0, 30),
    st.floats(0, 40),
)
def test_looks_stand_for_exactly_the_chosen_time_however_the_work_is_shared(steps, keyframes, pace):
    times_s = np.cumsum(steps).round(3).tolist()
    stage = Stage(lambda s: [pace * s % 100, 50])
    frames = stage.watched(times_s, keyframes)
    assert all(a.end_s <= b.start_s and a.time_s < b.time_s for a, b in pairwise(frames))
    assert all(f.time_s - 1 <= f.start_s <= f.time_s <= f.end_s <= f.time_s + 2.5 for f in frames)
    assert {math.floor(f.time_s) for f in frames} == set(map(math.floor, times_s))
    sources = [stage.frame(0, s, 0.1, False) for s in times_s]
    chosen_s = sum(each.end_s - each.start_s for each in choose(sources, every_frame=False))
    assert sum(f.end_s - f.start_s for f in frames) == pytest.approx(chosen_s, abs=0.11)
    alone = stage.watched(times_s, keyframes, ahead=False)
    assert [(f.index, f.start_s, f.end_s) for f in alone] == [
        (f.index, f.start_s, f.end_s) for f in frames
    ]
