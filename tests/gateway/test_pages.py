import csv
import io
import json
import re
from datetime import UTC, datetime
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browsing import NAME, browser
from penwatch.activity import EATING, LYING
from penwatch.days import Days
from penwatch.gateway.web.charts import hour_shares
from penwatch.gateway.web.words import slug
from penwatch.names import check_id
from penwatch.v1.history_pb2 import Period
from penwatch.v1.registry_pb2 import Farm
from serving import add_camera, eventually
from yard import fight, seconds


@pytest.fixture(scope="module")
def user(server):
    with browser(server.dashboard) as client:
        yield client


def text_of(response):
    assert response.status_code == 200
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


@given(st.text())
def test_any_name_gives_an_id(name):
    check_id(f"{slug(name, 'farm')}-20", "farm")


def test_time_and_animals_that_were_not_seen_are_unknown_in_the_chart():
    hour = Period(coverage=0.5, budget={"lying_s": 30, "eating_s": 10, "unknown_s": 10})
    shares = {"lying": 0.3, "standing": 0, "eating": 0.1, "unknown": 0.6}
    assert hour_shares(hour) == pytest.approx(shares)
    assert hour_shares(Period())["unknown"] == 1


def test_a_pens_page_gives_the_reason_and_the_live_picture_marks_the_fight(user):
    page = text_of(user.get("/farms/mine/pens/pen"))
    assert NAME in page
    assert "Go now Animals 1 and 2 fought for 8 s." in page
    live = text_of(user.get("/farms/mine/pens/pen/cameras/camera/live"))
    assert live.startswith("1 standing 2 standing 3 standing 4 standing Fight Not live.")


def test_a_namesake_never_replaces_a_pen_and_forms_keep_what_they_do_not_show(server, user):
    server.admin.put_farm(Farm(id="forms", time_zone="Europe/Madrid"))
    for count, pen_id in (("5", "top"), ("6", "top-2")):
        added = user.post("/farms/forms/pens", data={"name": "Top", "head_count": count})
        assert added.headers["Location"] == f"/farms/forms/pens/{pen_id}/setup"
    here, zone = "/farms/forms/pens/top", {"kind": 1, "corners": [0, 0, 1, 0, 1, 1]}
    user.post(f"{here}/zones", data={"drawing": json.dumps({"zones": [zone], "name": "Other"})})
    user.post(
        f"{here}/setup", data={"name": "Top", "head_count": "5", "feeding_times": "7:30 16.00"}
    )
    user.post(f"{here}/change-group", data={"since": "2025-07-01T12:00"})
    pen = server.admin.pen("forms/top")
    assert (pen.head_count, len(pen.zones), pen.feeding_times_s) == (5, 1, [27_000, 57_600])
    assert pen.groups[0].since_s == datetime(2025, 7, 1, 10, tzinfo=UTC).timestamp()

    camera = {"name": "North", "url": "rtsp://ann:canary@127.0.0.1:9/", "site": "barn"}
    address = user.post(f"{here}/cameras", data=camera).headers["Location"]
    user.post(address, data=camera | {"name": "South", "url": "rtsp://127.0.0.1:9/"})
    assert server.admin.camera("forms/top/north").has_password
    assert "canary" not in user.get(address).text


@pytest.mark.parametrize(
    ("path", "fields", "words"),
    [
        ("setup", {"name": "x", "head_count": "²"}, "must be a whole number"),
        ("setup", {"name": "x", "feeding_times": "25:00"}, "written as 07:30"),
        ("change-group", {"since": "2025-10-26T01:30"}, "clocks changed"),
        ("zones", {"drawing": '{"zones": [{"kind": 1, "corners": [0, 0]}]}'}, "3 to 64 corners"),
        ("cameras", {"name": " "}, "the camera a name"),
    ],
)
def test_a_form_says_what_is_wrong(user, path, fields, words):
    response = user.post(f"/farms/mine/pens/pen/{path}", data=fields)
    assert (response.status_code, words in response.text) == (400, True)


def test_the_daily_report_keeps_to_the_farms_day_and_leaves_unknown_empty(server, user):
    add_camera(server.admin, "daily/lambs/camera", pen={"name": "=1+1", "head_count": 4})
    add_camera(server.admin, "daily/unseen/camera")
    server.admin.put_farm(Farm(id="daily", time_zone="Asia/Kolkata"), ["time_zone"])
    days = Days.of("Asia/Kolkata")
    day = days.local(server.start_s - 2 * 86_400).date()
    for start_s, doing in ((days.at(day) - 60, EATING), (days.at(day, 7 * 3600), LYING)):
        server.admin.call(
            seconds(
                start_s, 60, [doing] * 4, camera="daily/lambs/camera", episodes=[fight(start_s)]
            )
        )

    def rows(table):
        response = user.get("/farms/daily/report.csv", params={"day": day, "table": table})
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))

    lambs, unseen = rows("pens")
    wanted = {"pen_name": "'=1+1", "lying_share": "1.0", "fights": "1", "unknown_s": "86340.0"}
    assert {name: lambs[name] for name in wanted} == wanted
    assert [unseen[name] for name in ("score", "lying_share", "fights")] == ["", "", ""]
    assert [row["lying_s"] for row in rows("animals")] == ["60.0"] * 4

    def page():
        return text_of(user.get("/farms/daily/report", params={"day": day}))

    eventually(lambda: "=1+1 none none 1 min 100%" in page())
    for words in ("07:00 =1+1: Animals 1 and 2", "Unknown: nothing was recorded", "End of the"):
        assert words in page()
    assert user.get("/farms/daily/report?day=2999-01-01").status_code == 400
