from dataclasses import replace

import numpy as np
import pytest

from penwatch.activity import LYING
from penwatch.inference.model import SEQUENCE_MODEL
from penwatch.inference.source import ModelSource
from penwatch.sequence import episodes
from penwatch.sequence.service import SequenceService
from penwatch.sequence.windows import Windows, windows_of
from penwatch.simulator.life import live
from penwatch.simulator.scenario import Scenario
from penwatch.trials.truth import agreement, tracks_without_pixels
from penwatch.v1.sequence_pb2 import ClassifyRequest
from support import frame_of


def approach(fps=5, **more):
    times_s = np.arange(6 * fps) / fps
    return [
        frame_of(t, [(100 + 20 * t, 100), (300, 100), (900, 900)], fps=fps, ids=[4, 7, 8], **more)
        for t in times_s
    ]


def test_only_the_close_pair_is_looked_at_and_in_body_lengths():
    windows = windows_of(approach(), 3)
    assert windows.pairs.tolist() == [[4, 7]]
    gap_less_one, speed_towards = windows.features[0, 0, 10, [0, 3]]
    assert (gap_less_one, speed_towards) == pytest.approx((0.4, 0.2))


def test_a_window_does_not_depend_on_frame_rate_or_picture_size():
    other = [replace(frame, boxes=4 * frame.boxes + 30) for frame in approach(25)]
    assert windows_of(other, 3).features == pytest.approx(
        windows_of(approach(), 3).features, abs=1e-4
    )


@pytest.mark.parametrize("excuse", [{"view_moving": True}, {"activities": LYING}])
def test_a_moving_camera_or_lying_animals_give_no_window(excuse):
    assert windows_of(approach(**excuse), 3) is None


def join(seconds, pairs=((1, 2),), scores=(0.9,), fight_boxes=()):
    bouts, found = [], {}
    boxes = np.tile([0.0, 0, 200, 50], (len(pairs), 1))
    for second in seconds:
        windows = Windows(np.array(pairs), None, boxes, np.full(len(pairs), second))
        frames = [frame_of(second, [], fight_boxes=np.reshape(fight_boxes, (-1, 4)))]
        bouts = episodes.still_open(bouts, second)
        found |= {
            e.id: e for e in episodes.extend(bouts, second, windows, np.array(scores), 0.6, frames)
        }
    return [(e.start_s, e.end_s, e.track_a, e.track_b) for e in found.values()]


def test_a_short_pause_does_not_split_a_fight_but_a_long_one_does():
    assert join([0, 1, 4, 5, 20, 21, 22, 23]) == [(0, 6, 1, 2), (20, 24, 1, 2)]


def test_a_brief_clash_counts_only_when_the_picture_agrees():
    assert join([0, 1]) == []
    assert join([0, 1], fight_boxes=[5, 0, 200, 55]) == [(0, 2, 1, 2)]


def test_a_bystander_is_left_out_and_a_second_fight_is_kept():
    found = join(range(5), [(1, 2), (2, 3), (4, 5)], [0.95, 0.8, 0.7])
    assert found == [(0, 5, 1, 2), (0, 5, 4, 5)]


@pytest.mark.parametrize(("fights", "chases"), [(60, 0), (0, 90)])
def test_the_shipped_lstm_names_fighters_and_ignores_courtship(fights, chases):
    life = live(Scenario(seed=11, seconds=255, fights_per_hour=fights, chases_per_hour=chases))
    frames, truth = tracks_without_pixels(life, 5, 0.5)
    request = ClassifyRequest(frames=[frame.to_message() for frame in frames], last=True)
    found = SequenceService(ModelSource().open(SEQUENCE_MODEL)).classify(request).episodes
    assert sum(event.kind != "greeting" for event in life.events) >= 3
    real = [event for event in life.events if event.kind == "fight"]
    assert len(found) == len(real)
    for episode, event in zip(found, real, strict=True):
        during = slice(5 * int(episode.start_s), 5 * int(episode.end_s))
        animal_of = agreement(frames[during], truth[during]).argmax(1)
        assert set(animal_of[[episode.track_a, episode.track_b]]) == set(event.animals)
        assert episode.start_s == pytest.approx(event.start_s, abs=2)
