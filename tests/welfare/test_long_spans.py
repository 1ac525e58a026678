"""Hours and days, from frames that each stand for two seconds."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.activity import EATING, LYING, STANDING
from penwatch.errors import PenwatchError
from penwatch.storage.rows import ANIMAL_MINUTE
from penwatch.v1.common_pb2 import Episode, Pen, Run
from penwatch.v1.welfare_pb2 import VERDICT_ABNORMAL, GetReportRequest, RecordRequest
from penwatch.welfare.bouts import spans
from support import frame_of

RUN = Run(id="run", camera_id="camera", width=640, height=480)
AD_LIB, DAY_S = Pen(feeding="FEEDING_AD_LIB"), 86_400


def record(welfare, by_minute, start_s=0, ids_at=lambda minute, ids: ids, episodes=()):
    """`by_minute` is (minutes, animals). An animal on its feet changes its place each minute."""
    ids, frames = np.arange(by_minute.shape[1]) + 1, []
    moves = np.cumsum(by_minute != LYING, axis=0)
    for minute, activities in enumerate(by_minute):
        places = np.c_[60 + 110 * (moves[minute] % 5), 50 * ids]
        frame = frame_of(
            0, places, activities, ids=ids_at(minute, ids), moved_px=5.0 * (activities == STANDING)
        )
        for time_s in range(start_s + 60 * minute, start_s + 60 * minute + 60, 2):
            frames.append(
                replace(frame, time_s=time_s, start_s=time_s, end_s=time_s + 2).to_message()
            )
    welfare.record(RecordRequest(run=RUN, frames=frames, episodes=episodes))


def report(welfare, end_s, pen=None, **more):
    return welfare.get_report(
        GetReportRequest(camera_id="camera", end_s=end_s, pen=pen, **more)
    ).report


def flagged(result):
    return {a.track_id: a.reason for a in result.animals if a.verdict == VERDICT_ABNORMAL}


def routine(hours, last=(0.25, 0.5, 0.25)):
    """Seven animals that each pick an activity every four minutes, the last by its own odds."""
    rng, odds = np.random.default_rng(0), [(0.25, 0.5, 0.25)] * 6 + [last]
    return np.stack([rng.choice(3, 15 * hours, p=p) for p in odds], axis=1).repeat(4, axis=0)


def feeding(eaters=5, wait=2, minutes=9):
    table = np.full((minutes, 5), STANDING)
    table[wait : wait + 6, :eaters] = EATING
    return table


@pytest.mark.parametrize(
    ("odds", "words"),
    [
        ((0.25, 0.5, 0.25), None),
        ((0.35, 0.62, 0.03), "over 3.0 hours ate"),
        ((0.65, 0.1, 0.25), "lay"),
        ((0.1, 0.2, 0.7), "ate"),
    ],
)
def test_in_an_ad_lib_pen_an_animal_is_compared_over_hours_in_both_directions(welfare, odds, words):
    record(welfare, routine(3, odds))
    result = report(welfare, 3 * 3600, AD_LIB)
    assert all(animal.verdict for animal in result.animals)
    assert list(flagged(result)) == [7] * bool(words)
    assert (words or "") in result.animals[6].reason
    assert "pen-mates" in result.animals[6].reason


def test_an_animal_that_stays_down_is_found_by_place_though_its_id_keeps_changing(welfare):
    record(welfare, routine(3, (0, 1, 0)), ids_at=lambda minute, ids: ids + 10 * (minute // 20))
    result = report(welfare, 3 * 3600, AD_LIB)
    (place,) = result.downed
    assert (place.start_s, place.end_s, place.box) == (0, 3 * 3600, [10, 330, 110, 370])
    assert "cast or dead" in result.advice[0]


def test_a_pen_that_sleeps_together_has_nobody_down(welfare):
    record(welfare, np.full((150, 4), LYING))
    assert not report(welfare, 150 * 60).downed


def test_lying_bouts_and_feeding_visits_are_counted(welfare):
    record(welfare, np.array([[LYING] * 3 + [EATING, STANDING, EATING, EATING, LYING]]).T)
    (animal,) = report(welfare, 480).animals
    lying, visits = animal.lying_bouts, animal.feeding_visits
    assert (lying.count, lying.mean_s, lying.longest_s) == (2, 120, 180)
    assert (visits.count, visits.mean_s, visits.longest_s) == (2, 90, 120)
    assert not animal.HasField("distance_m")


@given(st.sets(st.integers(0, 239)), st.integers(0, 20))
def test_spans_hold_every_second_and_break_only_at_long_pauses(seconds, pause_s):
    rows = np.zeros(4, ANIMAL_MINUTE)
    rows["minute"] = range(4)
    for second in seconds:
        rows["lying_bits"][second // 60] |= 1 << second % 60
    found = spans(rows, "lying_bits", np.zeros(4, int), pause_s, 1)
    assert set(found[:, 1]) == {s for s in seconds if not seconds & {*range(s - pause_s - 1, s)}}
    assert set(found[:, 2] - 1) == {
        s for s in seconds if not seconds & {*range(s + 1, s + pause_s + 2)}
    }


def test_a_schedule_finds_a_late_feeding_with_no_rush(welfare):
    record(welfare, feeding(eaters=3, wait=12, minutes=20))
    assert not report(welfare, 1200).feedings
    result = report(welfare, 1200, Pen(feeding_times_s=[0]), day_time_s=DAY_S - 120)
    assert [(span.start_s, span.end_s) for span in result.feedings] == [(720, 1080)]


def test_a_feeding_at_which_they_take_turns_points_at_feeder_space(welfare):
    table = np.full((9, 5), STANDING)
    for minute in range(2, 8):
        table[minute, np.arange(minute, minute + 3) % 5] = EATING
    record(welfare, table)
    (advice,) = report(welfare, 540, Pen(feeding="FEEDING_TIMED")).advice
    assert advice == "No more than 60% ate at once: there may be too little feeder space."


def test_a_scheduled_feeding_that_nobody_comes_to_is_reported_and_blames_no_animal(welfare):
    record(welfare, feeding(eaters=0, minutes=40))
    result = report(welfare, 2400, Pen(feeding_times_s=[8 * 3600]), day_time_s=8 * 3600 - 300)
    assert result.parts[0].score == 0
    assert result.advice == ["Few came to the feeding due at 5:00: check that feed was put out."]
    assert not flagged(result)


def test_animals_that_lie_in_shifts_point_at_density(welfare):
    record(welfare, np.where((np.arange(130)[:, None] // 10 + np.arange(6)) % 2, LYING, STANDING))
    assert "density" in report(welfare, 130 * 60).advice[0]


def test_the_score_is_set_against_the_same_hours_of_earlier_days(welfare):
    fights = [
        Episode(
            id=str(n),
            start_s=2 * DAY_S + n,
            end_s=2 * DAY_S + 9,
            track_a=1,
            track_b=2,
            initiator=1,
            box=[0] * 4,
        )
        for n in range(5)
    ]
    record(welfare, feeding(eaters=0), DAY_S + 7200)
    for day in range(3):
        record(welfare, feeding(), day * DAY_S, episodes=fights * (day == 2))
    today = report(welfare, 2 * DAY_S + 540, start_s=2 * DAY_S)
    assert (today.score, today.trend.score, today.trend.usual, today.trend.days) == (67, 67, 100, 2)
    assert "Animal 1 probably began 5 of 5" in today.advice[0]
    assert not report(welfare, 540).HasField("trend")


def test_a_pen_may_bring_its_own_tree(welfare):
    record(welfare, feeding())
    assert len(flagged(report(welfare, 540, Pen(tree='{"verdict": "abnormal"}')))) == 5
    with pytest.raises(PenwatchError, match="'age' is not one of"):
        report(
            welfare, 540, Pen(tree='{"feature": "age", "threshold": 1, "at_most": 0, "above": 0}')
        )
