"""The examples of the manual as they are printed, against a server that has seen one fight."""

import base64
import json
import os
import subprocess
import sys

import pytest

from manual import blocks, page
from penwatch.v1.common_pb2 import Picture
from penwatch.v1.live_pb2 import PutPictureRequest
from penwatch.v1.webhooks_pb2 import CreateWebhookRequest
from serving import add_camera, eventually, minutes_ago, new_token, node, receiver
from stack.servers import BIN
from yard import CAMERA, JPEG, fight, seconds

pytestmark = pytest.mark.stack
HELPER, EXAMPLES = blocks(page("api.md").partition("## grpcurl")[2], "sh")


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    """An operator's variables, a webhook's secret, and the first message to it."""
    with node(tmp_path_factory.mktemp("data")) as (server, client), receiver() as (url, received):
        add_camera(client, CAMERA)
        secret = client.call(CreateWebhookRequest(webhook_id="hill/phone", url=url)).secret
        client.call(seconds(start_s := minutes_ago(2), 40, episodes=[fight(start_s)]))
        picture = Picture(camera_id=CAMERA, time_s=start_s, jpeg=JPEG, width=640, height=480)
        client.call(PutPictureRequest(picture=picture))
        eventually(lambda: next(client.scores("hill")).period.observed_s == 40)
        variables = os.environ | {
            "PENWATCH_SERVER": server.address,
            "PENWATCH_TOKEN": new_token(client, "operator", "hill").secret,
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        }
        yield variables, secret, received.get(timeout=60)


def run(farm, *command):
    return subprocess.run(command, env=farm[0], capture_output=True, text=True, timeout=60)


def the(entries, key):
    (entry,) = entries
    return entry[key]


ANSWERS = {
    "Check": lambda a: a == {"status": "SERVING"},
    "WhoAmI": lambda a: (a["token"]["role"], a["token"]["farm_ids"]) == ("ROLE_OPERATOR", ["hill"]),
    "ListScores": lambda a: "0:40 of usable" in the(a["scores"], "period")["no_score_reason"],
    "ListPeriods": lambda a: sum(each.get("observed_s", 0) for each in a["periods"]) == 40,
    "ListEpisodes": lambda a: "/evidence/hill/top/" in the(a["episodes"], "clip")["url"],
    "ListAlerts": lambda a: the(a["alerts"], "kind") == "ALERT_KIND_FIGHTING",
    "GetPicture": lambda a: base64.b64decode(a["picture"]["jpeg"]) == JPEG,
    "WatchAlerts": lambda a: list(a) == ["cursor"],
    "PutPen": lambda a: [each["pen"]["head_count"] for each in a["pen"]["setups"]] == [6, 11],
}


@pytest.mark.parametrize("line", EXAMPLES.splitlines(), ids=lambda line: line.split()[1])
def test_a_grpcurl_example_gets_its_answer(farm, line):
    done = run(farm, "bash", "-c", HELPER + line)
    if "-max-time" in line:
        assert "DeadlineExceeded" in done.stderr
    else:
        assert (done.returncode, done.stderr) == (0, "")
    if (method := line.split()[1].rpartition("/")[2]) == "list":
        assert "penwatch.v1.LiveService" in done.stdout.split()
    else:
        assert ANSWERS[method](json.loads(done.stdout)), done.stdout[:2000]


def test_the_python_example_prints_each_day(farm):
    (program,) = blocks(page("api.md"), "python")
    days = run(farm, sys.executable, "-c", program).stdout.splitlines()
    assert len(days) >= 7
    assert days[0].startswith("hill/top 20")
    assert sum("0:40 of usable video" in day for day in days) == 1


def test_a_webhook_verifies_as_shown_and_has_the_fields_shown(farm):
    _, secret, (headers, body) = farm
    (program,), (shown,) = (blocks(page("alerts.md"), kind) for kind in ("python", "json"))
    exec(program, names := {"secret": secret, "headers": headers, "body": body})
    notice, shown = names["notice"], json.loads(shown)
    assert (notice.keys(), notice["change"]) == (shown.keys(), shown["change"])
    assert notice["alerts"][0].keys() >= shown["alerts"][0].keys()
