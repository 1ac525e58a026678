import csv
import io
from datetime import UTC, datetime
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.activity import EATING, LYING
from penwatch.days import DAY_S, Days
from penwatch.errors import ForbiddenError, NotFoundError, PenwatchError
from penwatch.v1 import history_pb2 as api
from penwatch.v1.alerts_pb2 import LABEL_RIGHT, LabelAlertRequest
from penwatch.v1.common_pb2 import Pen
from penwatch.v1.evidence_pb2 import EVIDENCE_STATE_READY, ListEvidenceRequest, ReadEvidenceRequest
from penwatch.v1.registry_pb2 import ChangeGroupRequest, Farm, PutFarmRequest, PutPenRequest
from penwatch.v1.welfare_pb2 import GetReportRequest, VoidRangeRequest
from penwatch.welfare.retention import Limits, Retention
from yard import JPEG, NOON, PEN, fight, seconds

ZONES = [
    "Europe/London",
    "Australia/Lord_Howe",
    "Asia/Kathmandu",
    "America/Santiago",
    "Pacific/Chatham",
]


def utc(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@given(st.sampled_from(ZONES), st.integers(0, 365), st.integers(1, 40))
def test_hours_and_days_leave_no_gap_in_any_zone(zone, day, count):
    days, start_s = Days.of(zone), NOON + day * DAY_S
    for spans in (
        list(days.days(start_s, start_s + count * DAY_S)),
        list(days.hours(start_s, start_s + count * DAY_S)),
    ):
        assert spans[0][0] <= start_s < spans[0][1]
        assert spans[-1][0] < start_s + count * DAY_S <= spans[-1][1]
        assert all(before[1] == after[0] for before, after in pairwise(spans))


@pytest.mark.parametrize(
    ("midnight_s", "hours"), [(utc(2027, 3, 28), 23), (utc(2027, 10, 30, 23), 25)]
)
def test_a_day_follows_the_farms_clock_across_daylight_saving(yard, midnight_s, hours):
    yard.stock(head_count=4).now_s = midnight_s + 2 * DAY_S
    yard(seconds(midnight_s - 10, 30))
    yard(seconds(midnight_s + 3600 * hours - 40, 45))
    yard.judge()
    before, day, after = yard.periods(midnight_s - 1, midnight_s + 3600 * hours + 1)
    assert (before.observed_s, day.observed_s, after.observed_s) == (10, 60, 5)
    assert (day.unknown_s, day.local_start[11:19]) == (3600 * hours - 60, "00:00:00")
    assert day.coverage == pytest.approx(60 / (3600 * hours))
    assert len(yard.periods(midnight_s, midnight_s + 3600 * hours, step=api.STEP_HOUR)) == hours


def test_a_feeding_time_stays_on_the_wall_clock_across_daylight_saving(yard):
    yard.stock(head_count=4, feeding_times_s=[8 * 3600]).now_s = utc(2027, 3, 29)
    for start_s in (utc(2027, 3, 27, 8), utc(2027, 3, 28, 7)):
        yard(seconds(start_s - 60, 2100, step_s=2))
    report = yard(GetReportRequest(pen_id=PEN, start_s=utc(2027, 3, 27), end_s=yard.now_s)).report
    assert [feeding.start_s for feeding in report.feedings] == [
        utc(2027, 3, 27, 8),
        utc(2027, 3, 28, 7),
    ]
    assert "due at 08:00" in report.advice[0]


def test_a_new_time_zone_cuts_the_stored_days_anew(yard):
    yard.stock().live(60)
    yard.judge()
    yard.now_s += DAY_S
    yard(PutFarmRequest(farm=Farm(id="hill", time_zone="Pacific/Auckland")))
    yard.judge()
    assert [(p.local_start, p.observed_s) for p in yard.periods(0) if p.observed_s] == [
        ("2027-03-21T00:00:00+13:00", 60)
    ]


def test_each_hour_is_measured_against_the_head_count_that_it_had(yard):
    yard.stock(head_count=4).live(7200, step_s=2)
    yard.judge()
    yard(PutPenRequest(pen=Pen(id=PEN, head_count=8), fields=["head_count"], since_s=NOON + 3600))
    yard(ChangeGroupRequest(pen_id=PEN, empty=True))
    yard.now_s += 3600
    yard.judge()
    hours = yard.periods(NOON, step=api.STEP_HOUR)
    assert [(hour.head_count, hour.coverage) for hour in hours] == [(4, 1), (8, 0.5), (0, 0)]
    assert hours[2].no_score_reason == "the pen was empty"


def test_time_that_waits_to_be_added_up_is_not_called_unknown(yard):
    yard.stock().live(60)
    yard.judge()
    yard.live(120)
    (hour,) = yard.periods(NOON, step=api.STEP_HOUR)
    assert (hour.observed_s, hour.unknown_s, hour.end_s) == (60, 0, NOON + 60)
    yard.judge()
    yard.now_s += 100
    (hour,) = yard.periods(NOON, step=api.STEP_HOUR)
    assert (hour.observed_s, hour.unknown_s) == (180, 100)
    assert sum(yard(api.GetHeatMapRequest(pen_id=PEN)).heat_map.animal_s) == 4 * 180


def test_pages_hold_everything_once(yard):
    for pen in ("a-b", "a_b", "ab"):
        yard.stock(f"hill/{pen}/camera")
        fights = [fight(NOON - 100 * n) for n in range(1, 5)]
        yard(seconds(NOON - 400, 1, camera=f"hill/{pen}/camera", episodes=fights))
    yard.judge()
    for request, field, count in (
        (api.ListEpisodesRequest(parent_id="hill"), "episodes", 12),
        (ListEvidenceRequest(parent_id="hill"), "evidence", 24),
        (api.ListPeriodsRequest(parent_id="hill", start_s=NOON - 3 * DAY_S), "periods", 12),
        (api.ListScoresRequest(parent_id="hill"), "scores", 3),
    ):
        whole, paged, request.page_size = list(getattr(yard(request), field)), [], 2
        while True:
            paged += getattr(page := yard(request), field)
            if not page.next_page_token:
                break
            request.page_token = page.next_page_token
        assert (len(paged), paged) == (count, whole)


def test_a_voided_range_becomes_unknown_and_can_be_filled_again(yard):
    yard.stock().live(180, episodes=[fight(NOON + 70), fight(NOON + 130)])
    yard.judge()
    response = yard(VoidRangeRequest(pen_id=PEN, start_s=NOON + 65, end_s=NOON + 100))
    yard.judge()
    assert (response.span.start_s, response.voided_s) == (NOON + 60, 60)
    assert [(day.observed_s, day.fights) for day in yard.periods(NOON)] == [(120, 1)]
    assert len(yard(ListEvidenceRequest(parent_id=PEN)).evidence) == 2
    assert yard(seconds(NOON, 180, run="card")).new_seconds == 60


def test_replacing_takes_only_the_minutes_that_it_holds_whole(yard):
    yard.stock().live(180, [LYING] * 4, episodes=[fight(NOON + 70)])
    for _ in range(2):
        response = yard(
            seconds(
                NOON + 30, 120, [EATING] * 4, run="card", replace=True, episodes=[fight(NOON + 72)]
            )
        )
        assert (response.replaced_seconds, response.repeated_seconds) == (60, 60)
    report = yard(GetReportRequest(pen_id=PEN, start_s=NOON, end_s=NOON + 180)).report
    assert (report.budget.lying_s, report.budget.eating_s) == (480, 240)
    assert [(episode.start_s, episode.snapshot) for episode in report.episodes] == [
        (NOON + 72, JPEG)
    ]


@pytest.mark.parametrize("start_s", [NOON + 3600, 1000])
def test_seconds_from_a_wrong_clock_are_refused(yard, start_s):
    with pytest.raises(PenwatchError, match="check the clock"):
        yard.stock()(seconds(start_s, 1))


@pytest.mark.parametrize(
    "table", [api.TABLE_DAYS, api.TABLE_HOURS, api.TABLE_EPISODES, api.TABLE_ALERTS]
)
def test_a_name_stays_text_in_csv(yard, table):
    name = '=1+1;@x,"Ñandú"'
    yard.stock(name=name).live(20, episodes=[fight(NOON)])
    yard.judge()
    text = "".join(
        piece.text
        for piece in yard(api.ExportCsvRequest(parent_id="hill", start_s=NOON, table=table))
    )
    (row,) = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    assert (row["pen_name"], row["start"][:10]) == (f"'{name}", "2027-03-20")


def test_a_link_expires(yard):
    yard.stock().live(20, episodes=[fight(NOON)])
    snapshot = yard.alerts()[0].snapshot
    read = ReadEvidenceRequest(evidence_id=snapshot.id, key=snapshot.url.partition("key=")[2])
    assert yard(read).data == JPEG
    yard.now_s = snapshot.url_expires_s + 1
    with pytest.raises(ForbiddenError, match="expired"):
        yard(read)
    read.key = read.key.replace(f"{snapshot.url_expires_s:.0f}", f"{yard.now_s + 9:.0f}")
    with pytest.raises(ForbiddenError, match="not valid"):
        yard(read)


def five_days(yard):
    yard.stock().stock("vale/shed/camera").live(
        60, camera="vale/shed/camera", episodes=[fight(NOON)]
    )
    for day in range(5):
        yard.now_s = NOON + day * DAY_S
        yard.live(60, episodes=[fight(yard.now_s)])
        yard.wait(3600, 1800)
        yard.judge()
    yard(LabelAlertRequest(alert_id=yard.alerts()[-1].id, label=LABEL_RIGHT))


def kept(yard, pen=PEN):
    """The days that have minutes, those that have a summary, and those that have a snapshot."""
    spans = [(NOON + day * DAY_S, NOON + day * DAY_S + 60) for day in range(5)]
    files = set(yard.store.files.names())
    evidence = yard(ListEvidenceRequest(parent_id=pen)).evidence
    assert {e.id for e in evidence if e.state == EVIDENCE_STATE_READY} == {
        n for n in files if n.startswith(pen)
    }
    return (
        [
            day
            for day, (a, b) in enumerate(spans)
            if yard(GetReportRequest(pen_id=pen, start_s=a, end_s=b)).report.observed_s
        ],
        [day for day, span in enumerate(spans) if yard.periods(*span, parent=pen)[0].observed_s],
        sorted(round((e.time_s - NOON) / DAY_S) for e in evidence if e.id in files),
    )


def test_retention_by_age_spares_the_evidence_of_a_marked_alert(yard):
    five_days(yard)
    Retention(yard.store, Limits(2, 1e9, 1.5, 1e9), yard.clock).prune()
    assert kept(yard) == ([2, 3, 4], [2, 3, 4], [0, 3, 4])
    assert len(yard.alerts()) == 4


def test_retention_by_bytes_takes_the_oldest_of_that_farm_alone(yard):
    five_days(yard)
    with yard.store.reading() as db:
        day_bytes = db.history(PEN).size_bytes(NOON, NOON + 60)
    Retention(yard.store, Limits(400, 3.5 * day_bytes, 30, 2.5 * len(JPEG)), yard.clock).prune()
    assert kept(yard) == ([2, 3, 4], [0, 1, 2, 3, 4], [0, 4])
    assert kept(yard, "vale/shed") == ([0], [0], [0])


def test_a_misspelt_id_is_an_error_and_not_an_empty_list(yard):
    yard.stock()
    for parent in ("hil", "hill/'; DROP TABLE pens; --"):
        with pytest.raises(NotFoundError):
            yard(api.ListEpisodesRequest(parent_id=parent))
