import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.activity import LYING, STANDING
from penwatch.errors import PenwatchError
from penwatch.tracking.service import TrackingService
from penwatch.tracking.settings import Settings
from penwatch.trials.truth import track_all
from penwatch.v1.tracking_pb2 import TrackingState, TrackRequest
from support import frame_of


def follow(places_at, seconds, head_count=0, fps=5, size=(0, 0), **more):
    times_s = np.arange(seconds * fps) / fps
    frames = [frame_of(t, places_at(t), fps=fps, **more) for t in times_s]
    return track_all(frames, Settings.load(), head_count, size)


def ids_of(frames):
    return {track for frame in frames for track in frame.track_ids.tolist()}


@pytest.mark.parametrize("fps", [2, 5, 25])
def test_two_animals_that_pass_each_other_keep_their_ids(fps):
    last = follow(lambda t: [(100 + 60 * t, 100), (700 - 60 * t, 115)], 10, fps=fps)[-1]
    assert last.track_ids.tolist() == [1, 2]
    assert last.boxes[0, 0] > last.boxes[1, 0]


def test_a_hidden_animal_gets_its_id_back_somewhere_else():
    frames = follow(
        lambda t: [(100, 100)] + [(300, 300)] * int(t < 10) + [(600, 350)] * int(t > 40), 45
    )
    assert ids_of(frames) == set(frames[-1].track_ids) == {1, 2}


def test_a_flicker_gets_no_id_but_a_newcomer_does():
    frames = follow(
        lambda t: [(100, 100)] + [(400, 100)] * int(t == 3) + [(100, 400)] * int(t > 6), 10
    )
    assert ids_of(frames[:30]) == {1}
    assert ids_of(frames) == {1, 2}


@pytest.mark.parametrize("head_count", [2, 3, 9])
def test_a_wrong_head_count_loses_no_animal(head_count):
    frames = follow(lambda t: [(100, 100), (300, 100), (500, 100)], 10, head_count)
    assert frames[-1].track_ids.tolist() == [1, 2, 3]


def test_one_beyond_the_head_count_does_not_take_the_id_of_one_that_hides_meanwhile():
    frames = follow(lambda t: [(100, 100)] * int(not 2 < t < 5) + [(300, 100), (500, 100)], 10, 2)
    assert frames[-1].boxes[:, 0].tolist() == [50, 250, 450]


def test_ids_are_not_carried_across_a_long_gap():
    frames = track_all([frame_of(t, (100, 100)) for t in (0, 0.2, 600, 600.2)], Settings.load())
    assert [frame.track_ids.tolist() for frame in frames] == [[1], [1], [2], [2]]


@pytest.mark.parametrize("activity", [STANDING, LYING])
def test_a_trembling_box_walks_nowhere(activity):
    rng = np.random.default_rng(0)
    frames = follow(lambda t: rng.normal(200, 2.5, 2), 60, activities=activity)
    assert sum(frame.moved_px.sum() for frame in frames) == 0


@pytest.mark.parametrize("fps", [2, 5, 25])
def test_distance_does_not_depend_on_the_frame_rate(fps):
    frames = follow(lambda t: (100 + 50 * min(t, 20), 100), 22, fps=fps)
    assert sum(frame.moved_px.sum() for frame in frames) == pytest.approx(1000, abs=26)


def test_an_animal_that_enters_at_a_run_is_picked_up():
    frames = follow(lambda t: [(100, 400)] + [(300 * t, 100)] * int(t > 2), 5)
    assert ids_of(frames) == set(frames[-1].track_ids) == {1, 2}


def test_a_long_watched_pen_is_slow_to_believe_in_one_more_animal():
    assert ids_of(follow(lambda t: [(100, 100)] + [(400, 100)] * int(70 < t < 74), 80)) == {1}


@pytest.mark.parametrize(("first", "ids"), [(0.85, {1}), (0.6, {1, 2})])
def test_one_more_in_a_long_watched_pen_must_be_as_plain_to_see_as_the_rest(first, ids):
    frames = [frame_of(t, (100, 100), score=first) for t in range(70)]
    frames += [frame_of(t, [(100, 100), (400, 100)], score=[first, 0.55]) for t in range(70, 85)]
    assert ids_of(track_all(frames, Settings.load())) == ids


def test_an_animal_that_was_taken_out_does_not_claim_one_that_hid():
    def places(t):
        hider = [(300, 300)] * int(t < 200) + [(460, 300)] * int(t > 203)
        return [(100, 100), *hider] + [(560, 320)] * int(t < 20)

    assert follow(places, 210, head_count=3, fps=2)[-1].track_ids.tolist() == [1, 2]


def test_one_that_is_added_after_another_was_taken_out_does_not_surely_inherit_its_past():
    frames = follow(
        lambda t: [(100, 100)] + [(300, 300)] * int(t < 60) + [(600, 100)] * int(t > 300), 310, 2, 2
    )
    assert min(frame.identity_confidences.min() for frame in frames) < 0.5
    assert min(frame.identity_confidences[0] for frame in frames) == 1


def test_an_animal_added_to_a_full_pen_gets_an_id_of_its_own():
    frames = follow(lambda t: [(100, 100), (300, 300)] + [(600, 100)] * int(t > 100), 110, 2, 2)
    assert frames[-1].track_ids.tolist() == [1, 2, 3]


def passing_through(time_s):
    """Two walk out to the right, and later one walks in from the left."""
    walkers = [(300 + 80 * time_s, 100), (250 + 80 * time_s, 300), (80 * (time_s - 20), 200)]
    return [(x, y) for x, y in walkers if 0 < x < 640]


def test_where_animals_walk_out_of_view_one_that_walks_in_is_someone_new():
    assert ids_of(follow(passing_through, 25, size=(640, 480))) == {1, 2, 3}


def test_with_a_head_count_it_gets_a_known_id_and_even_odds():
    frames = follow(passing_through, 25, head_count=2, size=(640, 480))
    assert ids_of(frames) == {1, 2}
    assert min(frame.identity_confidences.min(initial=1) for frame in frames) == pytest.approx(0.5)


def test_identity_is_sure_while_apart_and_doubtful_after_lying_on_one_spot():
    def confidence(gap_px):
        frames = follow(lambda t: [(300, 100), (300, 100 + gap_px + 30 * abs(t - 5))], 10)
        return np.prod([frame.identity_confidences for frame in frames], axis=0).max()

    assert confidence(100) > 0.99
    assert confidence(0) < 0.5


def test_the_rate_may_change_in_the_middle_of_a_run():
    times_s = [*np.arange(0, 4, 0.04), *range(4, 10), *np.arange(10, 12, 0.2)]
    frames = [frame_of(t, [(100 + 40 * t, 100), (700 - 40 * t, 160)]) for t in times_s]
    tracked = track_all(frames, Settings.load())
    assert ids_of(tracked) == {1, 2}
    assert tracked[-1].boxes[0, 0] > tracked[-1].boxes[1, 0]


@pytest.mark.parametrize(("speed_px", "shown"), [(60, 0), (0, 1)])
def test_a_track_that_turns_faint_and_walks_off_in_the_open_is_not_shown(speed_px, shown):
    frames = [
        frame_of(t, (100 + speed_px * max(t - 10, 0), 100), score=0.85 if t < 10 else 0.5)
        for t in np.arange(65) / 5
    ]
    assert len(track_all(frames, Settings.load())[-1].track_ids) == shown


def test_a_moving_camera_adds_no_distance():
    frames = follow(lambda t: (100 + 50 * t, 100), 10, view_moving=True)
    assert sum(frame.moved_px.sum() for frame in frames) == 0


@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 400), st.integers(0, 200)), max_size=6),
        min_size=1,
        max_size=30,
    ),
    st.integers(0, 4),
)
def test_whatever_is_detected_each_box_and_each_id_is_used_once(scenes, head_count):
    frames = [frame_of(n / 2, places) for n, places in enumerate(scenes)]
    for frame, tracked in zip(frames, track_all(frames, Settings.load(), head_count), strict=True):
        assert len(set(tracked.track_ids) - {0}) == len(tracked.boxes)
        remaining = frame.boxes.tolist()
        for box in tracked.boxes.tolist():
            remaining.remove(box)


def test_faulty_requests_are_refused_with_their_cause():
    service, frame = TrackingService(), frame_of(1, (100, 100)).to_message()
    with pytest.raises(PenwatchError, match="not later"):
        service.track(TrackRequest(frames=[frame, frame]))
    with pytest.raises(PenwatchError, match="start a new run"):
        service.track(TrackRequest(state=TrackingState(id=[1])))
    frame.boxes[0] = float("nan")
    with pytest.raises(PenwatchError, match="boxes"):
        service.track(TrackRequest(frames=[frame]))
