import numpy as np
import pytest

from penwatch.activity import EATING, LYING, STANDING
from penwatch.v1.common_pb2 import Episode, Pen, Run
from penwatch.v1.welfare_pb2 import (
    VERDICT_ABNORMAL,
    VERDICT_NORMAL,
    GetReportRequest,
    RecordRequest,
)
from support import frame_of

RUN = Run(id="run", camera_id="camera", width=640, height=480)
FIGHT = Episode(id="a", start_s=30, end_s=38, track_a=1, track_b=2, initiator=2, box=[0, 0, 9, 9])


def report_on(welfare, activities_at, seconds, pen=None, episodes=(), **more):
    frames = []
    for second in range(seconds):
        activities = activities_at(second)
        ids = np.arange(len(activities)) + 1
        frames.append(
            frame_of(
                second, np.c_[60 * ids, 60 * ids], np.array(activities, int), fps=1, ids=ids, **more
            )
        )
    welfare.record(
        RecordRequest(run=RUN, frames=[f.to_message() for f in frames], episodes=episodes)
    )
    return welfare.get_report(GetReportRequest(camera_id="camera", end_s=seconds, pen=pen)).report


def feeding_without(last_animal):
    return lambda second: [STANDING] * 5 if second < 120 else [EATING] * 4 + [last_animal]


@pytest.mark.parametrize("instead", [STANDING, LYING])
def test_the_animal_that_stays_away_from_a_feeding_is_flagged_with_its_reason(welfare, instead):
    report = report_on(welfare, feeding_without(instead), 420)
    assert [animal.verdict for animal in report.animals] == [VERDICT_NORMAL] * 4 + [
        VERDICT_ABNORMAL
    ]
    reason = "stayed down" if instead == LYING else "ate 0% of the feeding; pen-mates 100%. Stood"
    assert report.animals[4].reason.startswith(reason)
    assert [(span.start_s, span.end_s) for span in report.feedings] == [(120, 420)]


@pytest.mark.parametrize(
    ("confidence", "verdict"), [(0.9, VERDICT_ABNORMAL), (0.4, VERDICT_NORMAL)]
)
def test_a_feeding_from_before_a_doubtful_swap_is_not_held_against_a_track(
    welfare, confidence, verdict
):
    ids, frames = np.arange(1, 6), []
    for second in range(900):
        activities = [EATING] * 5 if second >= 660 else feeding_without(LYING)(second % 360)
        activities = [STANDING] * 5 if 360 <= second < 660 else activities
        sure = np.array([1, 1, 1, 1, confidence if second == 500 else 1])
        frame = frame_of(
            second, np.c_[60 * ids, 60 * ids], activities, fps=1, ids=ids, identity_confidences=sure
        )
        frames.append(frame.to_message())
    welfare.record(RecordRequest(run=RUN, frames=frames))
    report = welfare.get_report(GetReportRequest(camera_id="camera", end_s=900)).report
    assert len(report.feedings) == 2
    assert [a.identity_confidence for a in report.animals] == pytest.approx(
        [1, 1, 1, 1, confidence]
    )
    assert report.animals[4].verdict == verdict
    stretches = [(s.start_s, s.budget.lying_s, s.judged) for s in report.animals[4].stretches]
    assert stretches == (
        [(0, 240, True)] if confidence > 0.5 else [(0, 240, False), (480, 0, True)]
    )


def test_the_score_is_the_mean_of_the_parts_that_could_be_assessed(welfare):
    report = report_on(welfare, feeding_without(STANDING), 720, episodes=[FIGHT])
    # 80% ate; one fight in one animal-hour, of six for no points; 20% flagged, of 30%.
    parts = {part.name: part.score for part in report.parts if part.HasField("score")}
    assert parts == {"feeding": 100, "aggression": 83, "flagged animals": 33}
    assert report.score == 72
    assert [animal.fights for animal in report.animals] == [1, 1, 0, 0, 0]
    assert [(a.fights_given, a.fights_received) for a in report.animals[:2]] == [(0, 1), (1, 0)]


def test_a_pen_at_rest_is_scored_but_its_animals_are_not_called_normal(welfare):
    report = report_on(welfare, lambda second: [LYING] * 3 + [STANDING], 900)
    assert (report.score, report.lying_together) == (100, 1)
    assert not any(animal.verdict for animal in report.animals)


@pytest.mark.parametrize(("feeding", "flags"), [("FEEDING_UNSPECIFIED", 0), ("FEEDING_TIMED", 1)])
def test_two_of_three_eating_may_be_chance_unless_feeding_is_timed(welfare, feeding, flags):
    report = report_on(welfare, lambda s: feeding_without(LYING)(s)[2:], 420, Pen(feeding=feeding))
    assert sum(animal.verdict == VERDICT_ABNORMAL for animal in report.animals) == flags


def test_an_ad_lib_pen_has_no_feedings(welfare):
    report = report_on(welfare, feeding_without(LYING), 420, Pen(feeding="FEEDING_AD_LIB"))
    assert not report.feedings
    assert not any(animal.verdict for animal in report.animals)


@pytest.mark.parametrize(
    ("activities_at", "seconds", "more", "reason"),
    [
        (lambda s: [EATING] * 5, 200, {}, "a score needs 4:00"),
        (lambda s: [], 1000, {}, "no animals"),
        (lambda s: [LYING] * 2, 1000, {}, "at least 3 animals"),
        (feeding_without(LYING), 420, {"pen": Pen(head_count=10)}, "50% of 10 animals"),
        (feeding_without(LYING), 420, {"score": 0.35}, "unsure"),
        (feeding_without(LYING), 420, {"view_moving": True}, "camera kept moving"),
        (lambda s: [STANDING] * 5, 420, {}, "needs a feeding"),
    ],
)
def test_too_little_to_judge_gives_a_reason_and_neither_score_nor_verdict(
    welfare, activities_at, seconds, more, reason
):
    report = report_on(welfare, activities_at, seconds, **more)
    assert reason in report.no_score_reason
    assert not report.HasField("score")
    assert not any(part.HasField("score") for part in report.parts)
    assert not any(animal.verdict for animal in report.animals)


def test_the_timeline_and_heat_map_show_when_and_where(welfare):
    report = report_on(welfare, lambda second: [[STANDING], [LYING], []][second // 3], 9)
    assert report.animals[0].timeline == "SSSLLL..."
    assert list(report.timeline.lying) == [0, 0, 0, 1, 1, 1, 0, 0, 0]
    heat = np.reshape(report.heat_map.animal_s, (-1, report.heat_map.columns))
    assert heat[3, 3] == heat.sum() == 6
