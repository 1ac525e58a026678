"""An operator's day, by the command line."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from standardwebhooks import Webhook
from typer.testing import CliRunner

from penwatch.cli.farms_file import read_farms
from penwatch.cli.main import app
from penwatch.client import Client
from penwatch.errors import PenwatchError, UnavailableError
from penwatch.training.fit_tree import read_meals
from penwatch.v1.tokens_pb2 import CreateSessionRequest
from penwatch.video.pictures import decode_picture
from serving import (
    ADMIN,
    Serve,
    add_camera,
    eventually,
    minutes_ago,
    new_token,
    node,
    pictures,
    receiver,
)
from support import encode, penwatch, read_csv
from yard import fight, seconds

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with node(tmp_path_factory.mktemp("data")) as pair:
        yield pair


@pytest.fixture
def run(running):
    def command(line, *more, given=None):
        variables = {
            "PENWATCH_SERVER": running[0].address,
            "PENWATCH_TOKEN": ADMIN,
            "NORTH_PASSWORD": "canary",
        }
        result = CliRunner().invoke(
            app, [*line.split(), *map(str, more)], given, variables, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.stdout

    return command


def test_serve_needs_no_set_up_and_shows_its_admin_token_once(tmp_path):
    with Serve("--demo", folder=tmp_path, variables={}) as server:
        _, dashboard, link, token = (line.split()[-1] for line in server.banner.splitlines())
        assert dashboard.startswith("http://127.0.0.1:")
        assert link.startswith(dashboard)
        with Client(server.address, token) as client:
            assert len(next(client.watch_tracks("demo/lambs")).frame.track_ids) == 8
        server.stop()
        assert "token" not in server.start().banner
        recovered = penwatch("token", "recover", "--data", server.data).stdout
        assert "admin" in penwatch("token", "whoami", server=server.address, token=recovered).stdout
    assert not any(
        token.encode() in path.read_bytes() for path in server.data.rglob("*") if path.is_file()
    )


def test_apply_says_what_it_does_and_does_it_once(run):
    file = EXAMPLES / "farms.yaml"
    assert run("apply --dry-run", file).endswith("+ hill/low/card\nWould change: 6.\n")
    assert run("apply", file).endswith("Changed: 6.\n")
    assert run("apply", file) == "Nothing to change.\n"
    run("pen set hill/top --head-count 11 --score-drop 9")
    assert run("apply", file) == "~ hill/top: thresholds, head_count\nChanged: 1.\n"
    assert run("camera list hill/top").splitlines()[1].split()[:2] == ["hill/top/gate", "pictures"]
    assert "canary" not in run("camera list --json")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("head_count: 9", "heads: 9", "hill: pens: low: heads: not one of"),
        ("id: low", "id: top", "hill/top is given twice"),
        ("id: low", "id: low pen", "id: expected up to 40 small letters"),
        ("    time_zone: Europe/London\n", "", "hill: time_zone: missing"),
        ("NORTH_PASSWORD", "NOT_SET", "password_env"),
        ("password_env: NORTH_PASSWORD", "password: @canary", "line 18"),
        ("password_env: NORTH_PASSWORD", "password: #canary", "line 18: put the password in"),
        ("password_env: NORTH_PASSWORD", "password: &canary", "line 18: put the password in"),
        ("password_env: NORTH_PASSWORD", "password: !canary", "line 18: put a value that"),
        ("password_env: NORTH_PASSWORD", "password: *canary", "line 18: .* in quotes"),
        ("NORTH_PASSWORD", "EMPTY", "is empty or not set"),
        ("0.12]]", "12]]", "hill/top: a zone's corners"),
    ],
)
def test_a_mistake_in_the_farms_file_is_named(tmp_path, monkeypatch, old, new, cause):
    monkeypatch.setenv("NORTH_PASSWORD", "canary")
    monkeypatch.setenv("EMPTY", "")
    (file := tmp_path / "farms.yaml").write_text(
        (EXAMPLES / "farms.yaml").read_text().replace(old, new)
    )
    with pytest.raises(PenwatchError, match=cause) as error:
        read_farms(file)
    assert "canary" not in str(error.value)


def test_pens_may_share_lines_by_yaml_aliases(tmp_path):
    (file := tmp_path / "farms.yaml").write_text(
        """
        farms:
          - id: hill
            time_zone: UTC
            pens:
              - &usual {id: a, head_count: 9, feeding_times: &times [07:30], cameras: [id: c]}
              - {id: b, <<: *usual, head_count: 4}
              - {id: c, feeding_times: *times, cameras: [{id: c, password: ""}]}
        """
    )
    request = read_farms(file)
    assert [(pen.id, pen.head_count, list(pen.feeding_times_s)) for pen in request.pens] == [
        ("hill/a", 9, [27_000]),
        ("hill/b", 4, [27_000]),
        ("hill/c", 0, [27_000]),
    ]
    assert [camera.HasField("password") for camera in request.cameras] == [False, False, True]


def test_a_slip_on_the_command_line_is_named_and_changes_nothing(run, running):
    add_camera(running[1], "slip/pen/c", url="rtsp://192.168.1.5/a", password="a", paused=True)
    for line, cause in {
        "camera set slip/pen/c --password-stdin": "standard input is empty",
        "pen void slip/pen --from 2026-03-02 --to 2026-03-01": "--from must be before --to",
        "pen remove slip/pen": "--with-history",
        "farm export slip --out .": "is a folder",
    }.items():
        with pytest.raises(PenwatchError, match=cause):
            run(line)
    assert running[1].camera("slip/pen/c").has_password


def test_a_name_is_shown_on_a_terminal_that_lacks_its_letters(run, running, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    run("farm add zoe --time-zone UTC --name Zoë")
    listed = penwatch("farm", "list", server=running[0].address, token=ADMIN)
    assert "Zo\\xeb" in listed.stdout


def test_a_farm_is_set_up_fed_from_a_card_and_taken_down(run, running, tmp_path):
    client, start_s = running[1], minutes_ago(3000)
    began = datetime.fromtimestamp(start_s, ZoneInfo("Pacific/Auckland")).replace(tzinfo=None)
    video = encode(tmp_path / f"{began:%Y%m%d_%H%M%S}.mp4", pictures(), np.arange(200) / 5, fps=5)
    run("farm add vale --time-zone Pacific/Auckland --name", "<b>Vale</b>")
    run("pen add vale/shed --head-count 6 --feeding-times 7:30,16:00")
    with pytest.raises(PenwatchError, match="exists already"):
        run("pen add vale/shed")
    run("camera add vale/shed/card")
    run(
        (
            "camera add vale/shed/door --pictures-only --paused --url"
            " rtsp://192.168.1.5/a --password-stdin"
        ),
        given="a b\n",
    )
    run("camera set vale/shed/door --name Door")
    run("camera confirm vale/shed/card")
    assert client.camera("vale/shed/door").has_password
    assert run("upload --camera vale/shed/card", video).startswith(
        f"Recorded 0:40 from {began.isoformat()}+1"
    )
    with pytest.raises(PenwatchError, match="the clocks changed"):
        run("upload --camera vale/shed/card --start 2026-04-05T02:30", video)

    (tmp_path / "pen.yaml").write_text("zones: {feeder: [[0, 0.5], [1, 0.5], [1, 1]]}")

    def shows_the_feeder(*more):
        assert "6 animals" in run("camera picture vale/shed/card --out", tmp_path / "a.jpg", *more)
        pixels = decode_picture((tmp_path / "a.jpg").read_bytes(), "it").astype(int)
        red, green, _ = np.median(pixels[len(pixels) // 2], axis=0)
        return green - red > 100

    assert shows_the_feeder("--pen", tmp_path / "pen.yaml")
    run("pen set vale/shed --pen", tmp_path / "pen.yaml")
    assert shows_the_feeder()
    run("pen set vale/shed --clear zones --clear feeding-times")
    assert not shows_the_feeder()
    pen = client.pen("vale/shed")
    assert (pen.head_count, len(pen.zones), len(pen.feeding_times_s)) == (6, 0, 0)

    alert = json.loads(run("alert list vale --all --json"))
    assert (alert["late"], alert["clip"]["state"]) == (True, "EVIDENCE_STATE_READY")
    run("alert acknowledge", alert["id"])
    run("alert mark", alert["id"], "right")
    run("alert export vale --out", tmp_path / "marked")
    assert len(list((tmp_path / "marked/fights/1").glob("*.mp4"))) == 1
    assert len(read_meals(tmp_path / "marked/meals.csv")) == 0
    eventually(lambda: "there is 0:40 of usable video" in run("pen scores vale"))
    run("farm export vale --out", tmp_path / "days.csv")
    assert read_csv(tmp_path / "days.csv")[0]["observed_s"] == "40.0"

    assert run(
        f"pen void vale/shed --from {began.isoformat()} --to {began.isoformat()[:-1]}1"
    ).startswith("Voided 0:40")
    run("pen group-changed vale/shed --head-count 7")
    run("pen snooze vale/shed 2h --kind downed")
    assert run("pen list vale").split()[-3:] == ["7", "settling,", "snoozed"]
    assert run("webhook add vale/phone --url https://192.168.1.7/x").startswith("whsec_")
    assert "https://192.168.1.7 " in run("webhook list")
    with Client(
        running[0].address, run("token create app --role viewer --farm vale --lasting 1d")
    ) as viewer:
        assert [farm.name for farm in viewer.farms()] == ["<b>Vale</b>"]
        code = run("token link", viewer.who_am_i().id).strip().partition("#")[2]
        with Client(running[0].address, client.call(CreateSessionRequest(code=code)).secret) as tab:
            assert tab.who_am_i().name == "app"
        run("token revoke", viewer.who_am_i().id)
    assert "revoked" in run("token list")
    assert "0 s, 0 files" in run("replicas")
    for line in (
        "webhook remove vale/phone",
        "camera remove vale/shed/door",
        "pen remove vale/shed --with-history",
        "farm remove vale",
    ):
        run(line)
    assert "vale" not in run("farm list")


def test_a_card_can_be_analysed_by_the_farms_own_ingest(run, running, tmp_path):
    server, client = running
    add_camera(client, "glen/shed/card", site="barn")
    video = encode(tmp_path / "card.mp4", pictures()[:10], np.arange(10) / 5, fps=5)
    began = datetime.fromtimestamp(minutes_ago(9), UTC)
    upload = f"upload --camera glen/shed/card --start {began.isoformat()}"
    with Serve(
        *("ingest", "tracking", "sequence", "--site", "barn", "--welfare", server.address),
        folder=tmp_path,
        variables={"PENWATCH_INGEST_TOKEN": new_token(client, "ingest", "glen").secret},
    ) as farm:
        assert run(upload, "--ingest", farm.address, video).startswith("Recorded 0:02")
    with pytest.raises(UnavailableError, match=farm.address):
        run(upload, "--ingest", farm.address, video)


def test_a_ping_says_whether_a_webhook_took_it(run):
    statuses = iter([404])
    with receiver(lambda _: next(statuses, 204)) as (url, received):
        run("farm add fell --time-zone UTC")
        secret = run("webhook add fell/phone --url", url).strip()
        with pytest.raises(PenwatchError, match="the status 404"):
            run("webhook ping fell/phone")
        assert run("webhook ping fell/phone") == "fell/phone took the message.\n"
    headers, body = received.get_nowait()
    notice = Webhook(secret).verify(body, headers)
    assert notice == {"id": headers["webhook-id"], "farm_id": "fell", "change": "CHANGE_PING"}


def test_the_example_prints_an_alert(running):
    server, client = running
    variables = os.environ | {"PENWATCH_SERVER": server.address, "PENWATCH_TOKEN": ADMIN}
    add_camera(client, "moor/first/camera")
    with subprocess.Popen(
        [sys.executable, EXAMPLES / "watch_alerts.py", "moor"],
        env=variables,
        stdout=subprocess.PIPE,
    ) as example:
        os.set_blocking(example.stdout.fileno(), False)
        numbers = iter(range(400))

        def printed():
            add_camera(client, camera := f"moor/p{next(numbers)}/camera", pen={"name": "A pen"})
            client.call(
                seconds(start_s := minutes_ago(1), 1, camera=camera, episodes=[fight(start_s)])
            )
            return example.stdout.readline()

        try:
            assert eventually(printed).startswith(b"A pen Animals 1 and 2 fought for 8 s. http://")
        finally:
            example.kill()
