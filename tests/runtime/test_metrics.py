"""What a scrape and a log show."""

import json
import socket
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import grpc
import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families
from structlog.testing import capture_logs

from penwatch import jobs
from penwatch.caller import Caller
from penwatch.client import Client
from penwatch.errors import NotFoundError, PenwatchError, UnavailableError
from penwatch.ingest.stopwatch import Stopwatch
from penwatch.registry.metrics import FAMILIES, MOST_REPLICAS_AT_A_SITE, fleet_metrics
from penwatch.runtime.metrics import PROCESS, expiries_of
from penwatch.runtime.trace import received_trace
from penwatch.storage.store import Store
from penwatch.v1 import registry_pb2 as api
from penwatch.v1.leases_pb2 import HeartbeatRequest, ListReplicasRequest, Measures, Replica
from penwatch.v1.registry_pb2_grpc import RegistryServiceStub
from penwatch.v1.tokens_pb2 import Token
from penwatch.v1.webhooks_pb2 import CreateWebhookRequest
from serving import (
    ADMIN,
    Serve,
    add_camera,
    eventually,
    free_port,
    jpegs,
    mjpeg_camera,
    node,
    self_signed,
)
from stack.prometheus import PROMTOOL
from stack.servers import Postgres
from yard import CAMERA, NOON, PEN, fight

URL, PASSWORD = "rtsp://127.0.0.1:9/video", "can4ry"


class Page:
    def __init__(self, text):
        self.text = text
        self.samples = [s for f in text_string_to_metric_families(text) for s in f.samples]
        seen = Counter((s.name, *sorted(s.labels.items())) for s in self.samples)
        assert max(seen.values()) == 1, seen.most_common(1)

    def all(self, name, **labels):
        name = f"penwatch_{name}"
        return [s for s in self.samples if s.name == name and labels.items() <= s.labels.items()]

    def __call__(self, name, **labels):
        """None when there is no such series."""
        (value,) = [sample.value for sample in self.all(name, **labels)] or [None]
        return value


def scrape(yard):
    return Page(fleet_metrics(yard.store, yard.clock).decode())


def beat(yard, name="box", *, token="farm", farm="hill", camera=CAMERA, frames=0, **replica):
    status = api.CameraStatus(
        state=api.CAMERA_STATE_LIVE, last_frame_s=yard.now_s, frames_analysed=frames
    )
    request = HeartbeatRequest(
        replica=Replica(name=name, **{"site": "barn"} | replica), statuses={camera: status}
    )
    yard(request, Caller(Token(id=token, farm_ids=[farm], expires_s=NOON + 900)))


def test_a_farm_that_only_dials_out_is_seen_until_it_falls_silent(yard):
    yard.stock(url=URL, site="barn", head_count=6)
    stopwatch = Stopwatch()
    for duration_s in (0.01, 0.02, 99):
        stopwatch.add("detect", duration_s)
    measures = stopwatch.measures()
    measures.sightings[CAMERA].animals = 30
    beat(yard, frames=50, spool_bytes=700, clock_skew_s=-4, lost_seconds=3, measures=measures)
    page, where = scrape(yard), {"farm": "hill", "site": "barn"}
    assert page("camera_state", camera=CAMERA, state="live", **where) == 1
    assert page("camera_frames_analysed_total") == 50
    assert (page("camera_detection_confidence_count"), page("camera_expected_animals")) == (30, 6)
    assert (page("spool_bytes", **where), page("ingest_clock_skew_seconds")) == (700, -4)
    assert page("ingest_credential_expiry_timestamp_seconds", credential="token") == NOON + 900
    assert [
        page("stage_duration_seconds_bucket", stage="detect", le=le)
        for le in ("0.005", "0.01", "0.025", "10.0", "+Inf")
    ] == [0, 1, 2, 2, 3]
    assert not yard(ListReplicasRequest()).replicas[0].HasField("measures")

    yard.now_s += 20
    page = scrape(yard)
    assert [sample.labels["state"] for sample in page.all("camera_state")] == ["unreported"]
    assert page("camera_last_frame_timestamp_seconds") == NOON
    assert (page("spool_bytes"), page("spool_lost_seconds_total")) == (None, 3)
    assert page("capture_to_record_seconds_count") == 0


def test_what_is_removed_has_no_series(yard):
    yard.stock(url=URL, site="barn").stock("hill/low/south", url=URL)
    beat(yard)
    assert CAMERA in scrape(yard).text
    yard(api.DeleteCameraRequest(camera_id=CAMERA))
    text = scrape(yard).text
    assert (CAMERA in text, "barn" in text, "hill/low/south" in text) == (False, False, True)


def test_a_farm_cannot_make_series_without_end_or_speak_for_another(yard):
    yard.stock(url=URL, site="barn").stock("dale/top/east", url=URL, site="barn")
    measures = Measures(
        timings={"invented": {"counts": [1]}, "track": {"counts": [1] * 999}},
        sightings={"dale/top/east": {"frames": 1}, "hill/not/there": {"frames": 1}},
    )
    for number in range(MOST_REPLICAS_AT_A_SITE + 3):
        beat(yard, f"box-{number}", camera="dale/top/east", measures=measures)
    beat(yard, "elsewhere", site="invented")
    page = scrape(yard)
    assert [s.labels["farm"] for s in page.all("spool_bytes")] == ["hill"] * MOST_REPLICAS_AT_A_SITE
    assert not page.all("camera_state", farm="dale", state="live")
    assert not page.all("camera_frames_tracked_total") + page.all("stage_failures_total")
    assert "invented" not in page.text


def test_a_replica_with_a_new_token_counts_once_and_its_name_stays_text(yard):
    yard.stock(url=URL, site="barn")
    name = 'bøx"} 1 \\n {{ $x }}'
    beat(yard, name, token="old", spool_bytes=1)
    yard.now_s += 1
    beat(yard, name, token="new", spool_bytes=2)
    assert [(s.labels["replica"], s.value) for s in scrape(yard).all("spool_bytes")] == [(name, 2)]


def test_no_number_from_a_farm_spoils_the_page(yard):
    yard.stock(url=URL, site="barn")
    beat(yard, spool_bytes=2**64 - 1, spool_age_s=float("nan"), clock_skew_s=float("-inf"))
    page = scrape(yard)
    assert (page("spool_bytes"), page("ingest_clock_skew_seconds")) == (2**64 - 1, float("-inf"))


def test_a_pushed_camera_is_counted_by_its_newest_replica_and_is_never_missed(yard):
    yard.stock(site="barn")
    assert scrape(yard)("camera_state", state="idle") == 1
    beat(yard, "second", frames=5)
    old = api.CameraStatus(last_frame_s=NOON - 3, frames_analysed=9000)
    yard(HeartbeatRequest(replica=Replica(name="first", site="barn"), statuses={CAMERA: old}))
    assert scrape(yard)("camera_frames_analysed_total") == 5


def test_only_a_camera_that_scores_a_stocked_pen_is_held_to_the_objectives(yard):
    yard.stock(url=URL).live(5)
    assert scrape(yard)("camera_last_recorded_timestamp_seconds") == NOON + 5
    yard(api.ChangeGroupRequest(pen_id=PEN, empty=True))
    page = scrape(yard)
    assert page("camera_frames_decoded_total") == 0
    assert page("camera_frames_analysed_total") is None
    assert page("camera_last_recorded_timestamp_seconds") is None


def test_alerts_and_their_undelivered_messages_are_counted(yard):
    yard.stock()
    yard(CreateWebhookRequest(webhook_id="hill/phone", url=f"http://127.0.0.1:9/{PASSWORD}"))
    yard.live(30, episodes=[fight(NOON, 25)])
    yard.now_s += 45
    page = scrape(yard)
    assert [page("alerts_unresolved", kind=kind) for kind in ("fighting", "downed")] == [1, 0]
    assert (page("webhook_backlog_messages"), page("webhook_backlog_age_seconds")) == (1, 45)
    assert PASSWORD not in page.text


@pytest.mark.stack
def test_the_names_follow_the_conventions_of_prometheus(yard):
    yard.stock(url=URL, site="barn", head_count=6)
    measures = Stopwatch().measures()
    measures.sightings[CAMERA].frames = 1
    beat(yard, measures=measures)
    page = scrape(yard).text
    assert page.count("# TYPE") == len(FAMILIES)
    page += generate_latest(PROCESS).decode()
    subprocess.run([PROMTOOL, "check", "metrics"], input=page, text=True, check=True)


@pytest.mark.stack
def test_a_database_that_is_down_is_a_metric_and_not_a_failed_scrape(tmp_path_factory):
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(Path(folder)) as server,
        Store(tmp_path_factory.mktemp("store"), server.url()) as store,
    ):
        assert Page(fleet_metrics(store).decode())("database_up") == 1
        server.kill()
        assert Page(fleet_metrics(store).decode())("database_up") == 0


def test_a_failed_call_is_counted_and_not_timed():
    stopwatch = Stopwatch()
    with pytest.raises(ZeroDivisionError):
        stopwatch.timed("track", divmod, 1, 0)
    assert stopwatch.timed("track", divmod, 7, 2) == (3, 1)
    timing = stopwatch.measures().timings["track"]
    assert (timing.failures, sum(timing.counts)) == (1, 1)


def test_a_task_that_keeps_failing_is_counted_each_time_and_logged_once(monkeypatch):
    def flapping():
        raise UnavailableError(f"reason {time.monotonic()}")

    monkeypatch.setattr(jobs, "PAUSE_AFTER_FAILURE_S", 0.01)
    labels = {"task": "flapping", "outcome": "failed"}
    with capture_logs() as lines, jobs.repeating(flapping, 0):
        eventually(lambda: PROCESS.get_sample_value("penwatch_task_runs_total", labels) >= 3)
    assert sum(line.get("job") == "flapping" for line in lines) == 1


@given(st.text(), st.text())
def test_any_headers_give_a_trace_that_can_be_passed_on(request_id, camera):
    found = received_trace({"x-request-id": request_id, "penwatch-camera": camera})
    assert 0 < len(found.request_id) <= 64
    assert all(c.isascii() and (c.isalnum() or c in "-_/") for c in "".join(found))


def test_a_certificate_gives_its_expiry_and_a_file_that_is_none_an_error(tmp_path):
    certificate, key, _ = self_signed(tmp_path, "server")
    expiries_s = expiries_of(tls_cert=certificate, tls_ca=None)
    assert expiries_s == {"tls_cert": pytest.approx(time.time() + 86_400, abs=60)}
    with pytest.raises(PenwatchError, match="server.key holds no PEM certificate"):
        expiries_of(tls_cert=key)


def test_a_port_that_is_taken_stops_the_start(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        with (
            pytest.raises(PenwatchError, match=f"cannot listen on {address}"),
            node(tmp_path, metrics_listen=address),
        ):
            pass


def test_a_live_camera_is_measured_and_its_failures_are_traced_across_processes(tmp_path):
    def page_of(address):
        return Page(httpx.get(f"http://{address}/metrics").text)

    def lines(server, event):
        found = map(json.loads, server.log.read_text().splitlines())
        return [line for line in found if line["event"] == event]

    at, roles = f"127.0.0.1:{free_port()}", ["ingest", "tracking", "welfare", "registry", "gateway"]
    sequence = Serve("sequence", folder=tmp_path).launch()
    server = Serve(*roles, "--sequence", sequence.address, "--metrics-listen", at, folder=tmp_path)
    with (
        mjpeg_camera(jpegs(), f"viewer:{PASSWORD}") as (url, _),
        server,
        Client(server.address, ADMIN) as client,
    ):
        try:
            sequence.ready()
            add_camera(client, CAMERA, url=f"{url}/video", username="viewer", password=PASSWORD)
            eventually(lambda: (page_of(at)("capture_to_record_seconds_count") or 0) >= 10)
        finally:
            sequence.kill()
        page = page_of(at)
        frames = page("camera_frames_tracked_total")
        assert 10 <= frames <= page("camera_frames_decoded_total")
        animals = page("camera_detection_confidence_count")
        assert 4 < animals / frames <= 6
        assert 0.5 < page("camera_detection_confidence_sum") / animals < 1
        assert page("capture_to_record_seconds_bucket", le="60.0") >= 10
        assert len([s for s in page.all("stage_duration_seconds_sum") if s.value > 0]) == 5

        with pytest.raises(NotFoundError):
            client.call(api.GetCameraRequest(camera_id=f"rtsp://viewer:{PASSWORD}@camera"))
        with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as no:
            RegistryServiceStub(channel).GetFarm(
                api.GetFarmRequest(), metadata=[("x-request-id", "mine-1")]
            )
        assert ("x-request-id", "mine-1") in no.value.trailing_metadata()
        assert lines(server, "a call was refused")[-1]["request_id"] == "mine-1"
        home = server.banner.split("Dashboard: ")[1].split()[0]
        assert httpx.get(f"{home}/healthz").headers["x-request-id"]
        page = page_of(at)
        assert page("rpcs_total", method="GetCamera", code="NOT_FOUND") == 1
        assert page("http_requests_total", code="200") == 1

        # One whose Triton is not there takes the same port.
        port, nowhere = int(sequence.address.rpartition(":")[2]), f"127.0.0.1:{free_port()}"
        with Serve("sequence", "--triton", nowhere, folder=tmp_path, port=port) as sequence:
            (there,) = eventually(lambda: lines(sequence, "a call failed"))
            (here,) = eventually(lambda: lines(server, "a camera is waiting"))
            assert there["request_id"] == here["request_id"]
            assert there["camera"] == here["camera"] == CAMERA
            eventually(lambda: page_of(at)("stage_failures_total", stage="classify"))
            page = page_of(at)
    assert PASSWORD not in page.text + server.log.read_text() + sequence.log.read_text()
