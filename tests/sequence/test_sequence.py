from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from penwatch.activity import LYING
from penwatch.inference.source import ModelSource
from penwatch.sequence import episodes
from penwatch.sequence.memory import Memory
from penwatch.sequence.paths import Grid
from penwatch.sequence.scoring import Moment, moments
from penwatch.sequence.service import SequenceService
from penwatch.sequence.windows import Windows
from penwatch.simulator.life import live
from penwatch.simulator.scenario import Scenario
from penwatch.trials.truth import agreement, tracks_without_pixels
from penwatch.v1.common_pb2 import CAUSE_CAMERA_MOVING, CAUSE_FLOCK_RUNNING
from penwatch.v1.sequence_pb2 import ClassifyRequest
from support import frame_of

RELEASED = Path(__file__).parents[1] / "released"


def approach(fps=5, **more):
    times_s = np.arange(7 * fps) / fps
    return [
        frame_of(t, [(100 + 20 * t, 100), (300, 100), (900, 900)], fps=fps, ids=[4, 7, 8], **more)
        for t in times_s
    ]


def third_second(frames):
    (moment,) = moments(frames, Grid(2, 10), 3, 4)
    return moment


def test_only_the_close_pair_is_looked_at_and_in_body_lengths():
    windows = third_second(approach()).windows
    assert windows.pairs.tolist() == [[4, 7]]
    assert windows.features[0, 0, 20, [0, 3, 9]] == pytest.approx([0.4, 0.2, 0], abs=1e-4)
    assert windows.features[0, 1, 20, [0, 3, 9]] == pytest.approx([0.4, 0, -0.2], abs=1e-4)
    assert windows.drives > 0


def test_a_window_does_not_depend_on_frame_rate_or_picture_size():
    other = [replace(frame, boxes=4 * frame.boxes + 30) for frame in approach(25)]
    # The last step lies beyond the last frame at five a second.
    fast, slow = (third_second(f).windows.features[:, :, :-1] for f in (other, approach()))
    assert fast == pytest.approx(slow, abs=1e-3)


def test_a_pair_is_still_scored_while_one_hides_the_other():
    frames = [
        frame_of(f.time_s, (300, 100), ids=[7]) if 3 <= f.time_s < 4 else f for f in approach()
    ]
    assert third_second(frames).windows.pairs.tolist() == [[4, 7]]


def test_lying_animals_give_no_window():
    assert third_second(approach(activities=LYING)).windows is None


def test_a_moving_camera_and_a_running_flock_are_disturbances():
    moment = third_second(approach(view_moving=True))
    assert (moment.disturbance, moment.windows) == (CAUSE_CAMERA_MOVING, None)
    running = [replace(f, boxes=f.boxes + 150 * f.time_s) for f in approach()]
    assert third_second(running).disturbance == CAUSE_FLOCK_RUNNING
    assert third_second(approach()).disturbance is None


def test_a_pair_s_memory_fades_and_is_its_own():
    memory, pairs = Memory(), np.array([[1, 2], [1, 3]])
    memory.clues(0, pairs[:1], np.array([0.9]))
    means = np.exp(Memory(memory.messages(1)).clues(10, pairs, np.array([0.1, 0.1]))[:, 1:4])
    assert means[0, 0] < means[0, 1] < means[0, 2] < 0.5
    assert means[1] == pytest.approx(0.1)
    assert not memory.messages(1000)


def join(seconds, pairs=((1, 2),), scores=(0.9,), fight_boxes=(), running=(), drive=1):
    bouts, found = [], {}
    boxes = np.array([[300 * n, 0, 300 * n + 200, 50] for n in range(len(pairs))], float)
    for second in seconds:
        each = np.ones(len(pairs))
        windows = Windows(np.array(pairs), None, boxes, second * each, drive * each)
        cause = CAUSE_FLOCK_RUNNING if second in running else None
        moment = Moment(second, cause, windows, np.reshape(fight_boxes, (-1, 4)))
        bouts = episodes.still_open(bouts, second)
        found |= {e.id: e for e in episodes.extend(bouts, moment, windows, np.array(scores), 0.6)}
    return list(found.values())


def spans_of(found):
    return [(e.start_s, e.end_s, e.track_a, e.track_b) for e in found]


def test_a_short_pause_does_not_split_a_fight_but_a_long_one_does():
    assert spans_of(join([0, 1, 4, 5, 20, 21, 22, 23])) == [(0, 6, 1, 2), (20, 24, 1, 2)]


def test_a_brief_clash_counts_only_when_the_picture_agrees():
    assert join([0, 1]) == []
    assert spans_of(join([0, 1], fight_boxes=[5, 0, 200, 55])) == [(0, 2, 1, 2)]


def test_the_confidence_says_whether_the_picture_agreed():
    (alone,), (agreed,) = join(range(5)), join(range(5), fight_boxes=[5, 0, 200, 55])
    assert alone.confidence < 0.9 < agreed.confidence
    assert (alone.seen_in_picture, agreed.seen_in_picture) == (False, True)


def test_the_one_that_presses_forward_is_the_initiator():
    assert [join(range(5), drive=drive)[0].initiator for drive in (1, -1)] == [1, 2]


def test_a_running_flock_begins_no_fight_but_ends_none():
    assert join(range(5), running=range(5)) == []
    assert spans_of(join(range(9), running=range(2, 8))) == [(0, 9, 1, 2)]


def test_a_bystander_is_left_out_and_a_second_fight_is_kept():
    found = join(range(5), [(1, 2), (2, 3), (4, 5)], [0.95, 0.8, 0.7])
    assert spans_of(found) == [(0, 5, 1, 2), (0, 5, 4, 5)]


@pytest.mark.parametrize(
    ("fights", "chases", "fps", "repository"),
    [(60, 0, 5, None), (60, 0, 25, None), (0, 90, 5, None), (60, 0, 5, RELEASED)],
)
def test_the_lstm_names_fighters_and_ignores_courtship(fights, chases, fps, repository):
    life = live(Scenario(seed=11, seconds=255, fights_per_hour=fights, chases_per_hour=chases))
    frames, truth = tracks_without_pixels(life, fps, 0.5)
    request = ClassifyRequest(frames=[frame.to_message() for frame in frames], last=True)
    found = SequenceService(ModelSource(repository).open).classify(request).episodes
    assert sum(event.kind != "greeting" for event in life.events) >= 3
    real = [event for event in life.events if event.kind == "fight"]
    assert len(found) == len(real)
    for episode, event in zip(found, real, strict=True):
        during = slice(fps * int(episode.start_s), fps * int(episode.end_s))
        animal_of = agreement(frames[during], truth[during]).argmax(1)
        assert set(animal_of[[episode.track_a, episode.track_b]]) == set(event.animals)
        assert episode.start_s == pytest.approx(event.start_s, abs=2)
