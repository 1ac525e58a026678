"""Real RTSP cameras, through every service."""

import io
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import av
import httpx
import psycopg
import pytest
from standardwebhooks import Webhook
from tritonclient.grpc import InferenceServerClient

from penwatch.client import Client, File
from penwatch.errors import ForbiddenError
from penwatch.v1.common_pb2 import ALERT_KIND_FIGHTING
from penwatch.v1.evidence_pb2 import EVIDENCE_STATE_READY
from penwatch.v1.leases_pb2 import ListReplicasRequest
from penwatch.v1.registry_pb2 import (
    CAMERA_STATE_LIVE,
    CAMERA_STATE_WAITING,
    Camera,
    DeletePenRequest,
)
from penwatch.v1.webhooks_pb2 import CreateWebhookRequest
from serving import ADMIN, add_camera, eventually, minutes_ago, new_token, observed_s, receiver

pytestmark = pytest.mark.stack


@pytest.fixture
def add_rtsp(cluster, mediamtx):
    pens = []

    def add(camera, path, **fields):
        usual = {
            "url": f"rtsp://127.0.0.1:{mediamtx.port}/{path}",
            "username": "viewer",
            "password": mediamtx.password,
        }
        pens.append(add_camera(cluster.client, camera, **usual | fields))

    yield add
    for pen in pens:
        cluster.client.call(DeletePenRequest(pen_id=pen, with_history=True))


def is_live(client, camera):
    return client.camera(camera).status.state == CAMERA_STATE_LIVE


def decoded(source):
    with av.open(source) as video:
        return video.streams.video[0].codec_context.name, [
            hash(f.to_ndarray().tobytes()) for f in video.decode(video=0)
        ]


def test_a_fight_on_each_of_two_farms_reaches_its_webhook_and_its_client(
    cluster, mediamtx, videos, add_rtsp
):
    admin, password = cluster.client, mediamtx.password
    with ExitStack() as stack:
        ingest = stack.enter_context(cluster.ingest())
        (url, received), pool = stack.enter_context(receiver()), ThreadPoolExecutor()
        began_s = {
            name: stack.enter_context(mediamtx.publishing(name, video))
            for name, video in videos.items()
        }
        pasted = f"rtsp://viewer:{password}@127.0.0.1:{mediamtx.port}/h264"
        add_rtsp("hill/top/north", "", url=pasted, username="", password=None)
        secure = f"rtsps://127.0.0.1:{mediamtx.tls_port}/hevc"
        add_rtsp("vale/shed/east", "", url=secure, certificate_sha256=mediamtx.sha256)
        add_rtsp("hill/bad/password", "h264", password=password[::-1])
        add_rtsp("hill/bad-path/camera", "nothing")
        add_rtsp("hill/untrusted/camera", "", url=secure)
        add_rtsp("hill/swapped/camera", "", url=secure, certificate_sha256="0" * 64)
        secret = admin.call(CreateWebhookRequest(webhook_id="hill/phone", url=url)).secret
        viewers = {
            farm: stack.enter_context(
                Client(cluster.front.address, new_token(admin, "viewer", farm).secret)
            )
            for farm in ("hill", "vale")
        }
        first = {
            farm: pool.submit(next, viewer.watch_alerts(farm)) for farm, viewer in viewers.items()
        }
        episodes = pool.submit(next, viewers["hill"].watch_episodes("hill/top"))

        for farm, codec in (("hill", "h264"), ("vale", "hevc")):
            (alert,) = first[farm].result(90).notice.alerts
            assert alert.kind == ALERT_KIND_FIGHTING
            assert 7 <= (alert.start_s - began_s[codec]) % 40 <= 14
            assert httpx.get(alert.snapshot.url).content[:2] == b"\xff\xd8"
            eventually(lambda alert=alert: admin.alert(alert.id).clip.state == EVIDENCE_STATE_READY)
            clip = httpx.get(alert.clip.url).content
            assert httpx.get(alert.clip.url, headers={"Range": "bytes=4-7"}).content == b"ftyp"
            # The very pictures that the camera sent, so nothing was encoded again.
            (name, frames), (_, source) = decoded(io.BytesIO(clip)), decoded(videos[codec])
            at = source.index(frames[0])
            assert (name, frames[:-4]) == (codec, source[at : at + len(frames) - 4])
            assert at <= 90 < 180 <= at + len(frames)
        headers, body = received.get(timeout=5)
        assert [alert["pen_id"] for alert in Webhook(secret).verify(body, headers)["alerts"]] == [
            "hill/top"
        ]
        assert episodes.result(0).episode.pen_id == "hill/top"
        with pytest.raises(ForbiddenError):
            viewers["vale"].picture("hill/top/north")
        picture = viewers["hill"].picture("hill/top/north")
        assert (len(picture.frame.track_ids), time.time() - picture.time_s < 6) == (6, True)
        assert len(next(viewers["vale"].watch_tracks("vale/shed")).frame.track_ids) == 6

        cameras = list(admin.cameras("hill"))
        assert {camera.id.split("/")[1]: camera.status.reason for camera in cameras} == {
            "top": "",
            "bad": "it refused the username or the password",
            "bad-path": "it has no stream at that path",
            "untrusted": f"its certificate is not trusted; its SHA-256 is {mediamtx.sha256}",
            "swapped": f"its certificate has changed; the SHA-256 is now {mediamtx.sha256}",
        }
    with psycopg.connect(cluster.database) as link:
        names = [
            name
            for (name,) in link.execute(
                "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            )
        ]
        stored = repr([link.execute(f"SELECT * FROM {name}").fetchall() for name in names]).encode()
    files = [
        path
        for service in (ingest, cluster.front, cluster.welfare)
        for path in (service.log, *service.data.rglob("*"))
    ]
    assert b"hill/top/north" in stored
    for text in (
        stored,
        repr(cameras).encode(),
        body,
        *(path.read_bytes() for path in files if path.is_file()),
    ):
        assert b"ca@na" not in text
        assert b"ca%40na" not in text


def test_triton_batches_the_frames_of_many_cameras(cluster, mediamtx, videos, add_rtsp):
    def counts():
        with InferenceServerClient(cluster.triton) as triton:
            (stats,) = triton.get_inference_statistics("ghost_yolo").model_stats
        return stats.inference_count, stats.execution_count

    with mediamtx.publishing("shared", videos["h264"]), cluster.ingest():
        for number in range(4):
            add_rtsp(f"many/pen{number}/camera", "shared")
        frames, runs = counts()
        eventually(lambda: counts()[0] > frames + 100)
        assert counts()[0] - frames > 1.1 * (counts()[1] - runs)


def test_when_ingest_is_killed_another_has_its_cameras_and_the_gap_is_unknown(
    cluster, mediamtx, videos, add_rtsp
):
    admin, cameras = cluster.client, ["moor/a/camera", "moor/b/camera"]

    def owners():
        return {admin.camera(camera).status.replica for camera in cameras if is_live(admin, camera)}

    with mediamtx.publishing("moor", videos["h264"]), cluster.ingest() as doomed:
        for camera in cameras:
            add_rtsp(camera, "moor")
        eventually(lambda: all(is_live(admin, camera) for camera in cameras))
        (name,), since_s = owners(), minutes_ago(1)
        with cluster.ingest():
            eventually(lambda: len(owners()) == 2)
            (camera,) = (each for each in cameras if admin.camera(each).status.replica == name)
            pen = camera.rpartition("/")[0]
            eventually(lambda: observed_s(admin, pen, since_s) > 3)
            before_s, measured_s = observed_s(admin, pen, since_s), time.time()
            doomed.kill()
            killed_s = time.time()
            eventually(
                lambda: admin.camera(camera).status.replica != name and is_live(admin, camera), 30
            )
            eventually(lambda: observed_s(admin, pen, since_s) > before_s + 3)
            status = admin.camera(camera).status
            taken_s = status.last_frame_s - status.frames_decoded / 10
            gained_s, elapsed_s = (
                observed_s(admin, pen, since_s) - before_s,
                time.time() - measured_s,
            )
            assert 10 < taken_s - killed_s < 30
            assert elapsed_s - gained_s == pytest.approx(taken_s - killed_s, abs=3)
        assert [
            each.cameras
            for each in admin.call(ListReplicasRequest()).replicas
            if each.name == status.replica
        ] == [0]
    now_s = time.time()
    total_s = observed_s(admin, pen, since_s)
    eventually(
        lambda: (
            sum(hour.observed_s for hour in admin.hours(pen, since_s)) == pytest.approx(total_s)
        ),
        90,
    )
    hours = list(admin.hours(pen, since_s))
    assert sum(hour.observed_s + hour.unknown_s for hour in hours) == pytest.approx(
        hours[-1].end_s - hours[0].start_s
    )
    assert hours[-1].end_s > now_s - 5


def test_while_triton_is_down_live_time_is_unknown_and_an_upload_waits(
    cluster, mediamtx, videos, add_rtsp
):
    admin, since_s, card_s = cluster.client, minutes_ago(1), minutes_ago(120)
    with (
        mediamtx.publishing("fell", videos["h264"]),
        cluster.ingest() as ingest,
        Client(ingest.address, ADMIN) as uploader,
    ):
        add_rtsp("fell/a/camera", "fell")
        eventually(lambda: observed_s(admin, "fell/a", since_s) > 2)
        cluster.stop_triton()
        try:
            down_s, upload = (
                time.time(),
                uploader.upload("fell/a/camera", card_s, [File(videos["hevc"])]),
            )
            assert "Triton" in next(
                response.waiting_for for response in upload if response.waiting_for
            )
            eventually(lambda: admin.camera("fell/a/camera").status.state == CAMERA_STATE_WAITING)
            eventually(lambda: admin.camera("fell/a/camera").status.frames_dropped > 10)
            before_s = observed_s(admin, "fell/a", since_s)
        finally:
            cluster.start_triton()
        up_s = time.time()
        *_, last = upload
        assert (
            last.done,
            last.recorded_seconds,
            observed_s(admin, "fell/a", card_s, card_s + 60),
        ) == (True, 40, 40)
        eventually(lambda: observed_s(admin, "fell/a", since_s) > before_s + 4)
        admin.put_camera(Camera(id="fell/a/camera", paused=True), ["paused"])
        status, gained_s = (
            admin.camera("fell/a/camera").status,
            observed_s(admin, "fell/a", since_s) - before_s,
        )
        # The two seconds that were queued, and the one in hand, are the only ones of the outage.
        assert gained_s <= time.time() - up_s + 3.5
        assert status.frames_dropped >= 5 * (up_s - down_s - 4)
