"""Pictures in and results out, through one process's gRPC port."""

import io
import time

import av
import httpx
import numpy as np
import pytest

from penwatch.client import Client, File
from penwatch.errors import ForbiddenError, LimitError, NotFoundError, PenwatchError
from penwatch.v1.capture_pb2 import UploadRequest
from penwatch.v1.evidence_pb2 import EVIDENCE_STATE_READY
from penwatch.v1.live_pb2 import WatchEpisodesRequest, WatchTracksRequest
from penwatch.v1.registry_pb2 import (
    CAMERA_STATE_LIVE,
    CAMERA_STATE_UNUSABLE,
    Camera,
    ChangeGroupRequest,
    DeletePenRequest,
)
from serving import (
    add_camera,
    eventually,
    jpegs,
    minutes_ago,
    mjpeg_camera,
    new_token,
    node,
    observed_s,
    pictures,
    timed,
)
from support import encode
from yard import JPEG


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with node(tmp_path_factory.mktemp("data")) as pair:
        yield pair


@pytest.fixture
def client(running):
    return running[1]


def test_a_pushed_fight_gives_an_episode_an_alert_and_a_clip_though_subscribers_do_not_read(client):
    pen, start_s = add_camera(client, "hill/pushed/camera"), minutes_ago(1)
    idle = [client.stream(WatchEpisodesRequest(parent_id=pen))]
    next(idle[0])
    assert list(client.push_frames(f"{pen}/camera", timed(start_s))) == [
        start_s + n for n in range(1, 41)
    ]
    (alert,) = eventually(
        lambda: [a for a in client.alerts(pen) if a.clip.state == EVIDENCE_STATE_READY]
    )
    eventually(lambda: observed_s(client, pen, start_s) == pytest.approx(40))
    (told,) = client.episodes(pen)
    assert (told.episode.start_s - start_s, told.episode.end_s - start_s) == pytest.approx(
        (9, 20), abs=2
    )
    assert next(client.stream(WatchTracksRequest(pen_id=pen))).frame.end_s == start_s + 40
    whole, part = (
        httpx.get(alert.clip.url),
        httpx.get(alert.clip.url, headers={"Range": "bytes=-100"}),
    )
    assert (whole.headers["content-type"], part.status_code, part.content) == (
        "video/mp4",
        206,
        whole.content[-100:],
    )
    with av.open(io.BytesIO(whole.content)) as clip:
        assert len(list(clip.decode(video=0))) == 5 * (
            told.episode.end_s + 2 - (told.episode.start_s - 4)
        )


@pytest.mark.parametrize(
    ("step_s", "jpeg", "cause"),
    [
        (-5, JPEG, "not later"),
        (0.2, b"text", "whole JPEG"),
        (1e5, JPEG, "future"),
        (0.2, bytes(2**23 + 1), "8 MiB"),
    ],
    ids=["earlier", "text", "future", "large"],
)
def test_a_bad_frame_ends_the_stream_and_those_before_it_are_kept(
    client, step_s, jpeg, cause, request
):
    pen, start_s = add_camera(client, f"hill/{request.node.callspec.id}/camera"), minutes_ago(1)
    with pytest.raises(PenwatchError, match=cause):
        list(
            client.push_frames(
                f"{pen}/camera", [*timed(start_s)[:10], (start_s + 1.8 + step_s, jpeg)]
            )
        )
    eventually(lambda: observed_s(client, pen, start_s) == pytest.approx(2))


def test_a_new_group_restarts_identities_and_an_empty_pen_records_nothing(client):
    pen, start_s = add_camera(client, "hill/changing/camera"), minutes_ago(1)
    for second, empty in ((3, False), (6, True)):
        client.call(ChangeGroupRequest(pen_id=pen, since_s=start_s + second, empty=empty))
    list(client.push_frames(f"{pen}/camera", timed(start_s)[:45]))
    eventually(lambda: observed_s(client, pen, start_s) == pytest.approx(6))
    assert len({animal.run_id for animal in client.report(pen, start_s, start_s + 60).animals}) == 2


def test_an_upload_says_what_it_skipped_and_may_replace(running, client, tmp_path):
    pen, start_s = add_camera(client, "hill/card/camera"), minutes_ago(600)
    files = [File(encode(tmp_path / "card.mp4", pictures()[:60], np.arange(60) / 5, fps=5))]
    list(client.push_frames(f"{pen}/camera", timed(start_s + 2)[:25]))
    eventually(lambda: observed_s(client, pen, start_s) == pytest.approx(5))
    *_, last = client.upload(f"{pen}/camera", start_s, files)
    assert (last.done, last.recorded_seconds, last.skipped_seconds, last.notes) == (True, 7, 5, [])
    *_, last = client.upload(f"{pen}/camera", start_s, files, replace=True)
    assert (last.recorded_seconds, last.replaced_seconds) == (12, 12)
    assert len(client.report(pen, start_s, start_s + 60).animals) == 6
    with (
        Client(running[0].address, new_token(client, "ingest", "hill").secret) as ingest,
        pytest.raises(ForbiddenError),
    ):
        list(ingest.upload(f"{pen}/camera", start_s, files, replace=True))


def test_an_upload_cannot_be_a_playlist_nor_too_large(client, tmp_path):
    camera, start_s = f"{add_camera(client, 'hill/tricks/camera')}/camera", minutes_ago(60)
    private = encode(tmp_path / "private.ts", pictures()[:10], np.arange(10) / 5)
    for text in (
        f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{private}\n#EXT-X-ENDLIST\n",
        f"ffconcat version 1.0\nfile {private}\n",
    ):
        (tmp_path / "list.mp4").write_text(text)
        with pytest.raises(PenwatchError, match="not a video"):
            list(client.upload(camera, start_s, [File(tmp_path / "list.mp4")]))
    with pytest.raises(LimitError, match="32 GiB"):
        list(
            client._exchange(
                UploadRequest,
                [
                    UploadRequest(
                        options={"camera_id": camera, "start_s": start_s, "total_bytes": 2**40}
                    )
                ],
            )
        )
    with pytest.raises(NotFoundError):
        list(client.upload("hill/tricks/other", start_s, [File(private)]))


def test_detect_finds_the_animals_in_one_picture(client):
    found = client.detect(jpegs()[0])
    assert (len(found.frame.scores), found.width, found.model.name) == (6, 640, "ghost_yolo")


def test_mjpeg_cameras_run_apart_and_a_change_touches_only_its_own(client):
    def status(pen):
        return client.camera(f"live/{pen}/camera").status

    with mjpeg_camera(jpegs(), "me:p@ss#") as (url, streams), mjpeg_camera([JPEG]) as (dark, _):
        pen = add_camera(
            client, "live/good/camera", url=url.replace("//", "//me:p@ss#@") + "/video"
        )
        eventually(lambda: status("good").state == CAMERA_STATE_LIVE)
        add_camera(client, "live/locked/camera", url=f"{url}/video")
        add_camera(client, "live/dark/camera", url=f"{dark}/video")
        add_camera(client, "live/unknown/camera", url=f"{dark}/video", model_version=99)
        client.put_camera(Camera(id=f"{pen}/camera", name="Renamed"), ["name"])
        eventually(lambda: status("locked").reason == "it refused the username or the password")
        eventually(lambda: status("dark").state == CAMERA_STATE_UNUSABLE)
        eventually(lambda: "no version 99" in status("unknown").reason)
        picture = client.picture(f"{pen}/camera")
        assert (len(picture.frame.track_ids), time.time() - picture.time_s < 10) == (6, True)
        assert (
            observed_s(client, "live/dark", minutes_ago(2))
            == 0
            < observed_s(client, pen, minutes_ago(2))
        )
        assert streams == ["/video"]
        for each in list(client.pens("live")):
            client.call(DeletePenRequest(pen_id=each.id, with_history=True))
