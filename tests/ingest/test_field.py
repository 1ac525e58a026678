"""What cameras do in the field: change their resolution, ask for Digest, and outrun the server."""

import hashlib
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import cv2
import numpy as np
import pytest

from penwatch.errors import UnavailableError
from penwatch.ingest.camera import QUEUED_S
from penwatch.ingest.profile import Profile
from penwatch.v1.common_pb2 import ZONE_KIND_IGNORE, Zone
from penwatch.v1.registry_pb2 import Camera
from penwatch.video.dialling import dialled
from penwatch.video.pictures import encode_jpeg
from serving import (
    add_camera,
    eventually,
    http_server,
    minutes_ago,
    mjpeg_camera,
    node,
    observed_s,
    pictures,
    timed,
)
from yard import loopback_only


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with node(tmp_path_factory.mktemp("data")) as (_, client):
        yield client


def test_zones_keep_their_place_when_the_resolution_changes(client):
    right_half = Zone(kind=ZONE_KIND_IGNORE, corners=[0.5, 0, 1, 0, 1, 1, 0.5, 1])
    pen = add_camera(client, "hill/zoned/camera", pen={"zones": [right_half]})
    shots, start_s = pictures()[:15], minutes_ago(5)
    larger = [cv2.resize(each, None, fx=2, fy=2) for each in shots]
    list(
        client.push_frames("hill/zoned/camera", timed(start_s, [*map(encode_jpeg, shots + larger)]))
    )
    eventually(lambda: observed_s(client, pen, start_s) > 5.9)
    runs = [animal.run_id for animal in client.report(pen, start_s, start_s + 60).animals]
    before, after = (runs.count(run) for run in set(runs))
    assert 0 < before == after < 6
    live = next(client.watch_tracks(pen))
    assert live.run.width == 1280
    assert 320 < np.reshape(live.frame.boxes, (-1, 4))[:, ::2].mean(1).max() < 640


def test_frames_that_wait_too_long_are_dropped_and_counted(client, monkeypatch):
    freed, detect = threading.Event(), Profile.detect
    monkeypatch.setattr(Profile, "detect", lambda *given: freed.wait(60) and detect(*given))
    with mjpeg_camera([*map(encode_jpeg, pictures()[:20])]) as (url, _):
        add_camera(client, camera := "hill/slow/camera", url=f"{url}/video")
        try:
            eventually(lambda: client.camera(camera).status.frames_dropped)
            status = client.camera(camera).status
        finally:
            freed.set()
            client.put_camera(Camera(id=camera, paused=True), ["paused"])
    assert 0 < status.frames_dropped <= status.frames_decoded - 5 * QUEUED_S


class DigestCamera(BaseHTTPRequestHandler):
    """As in RFC 2069, for `viewer` with the password `p@ss #1`."""

    def do_GET(self):
        def md5(text):
            return hashlib.md5(text.encode()).hexdigest()

        wanted = md5(f"{md5('viewer:camera:p@ss #1')}:once:{md5(f'GET:{self.path}')}")
        right = re.search(f'response="{wanted}"', self.headers.get("Authorization", ""))
        self.send_response(200 if right else 401)
        self.send_header("WWW-Authenticate", 'Digest realm="camera", nonce="once"')
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        part = b"--frame\r\nContent-Type: image/jpeg\r\n\r\n%b\r\n" % encode_jpeg(pictures()[0])
        with suppress(OSError):
            self.wfile.write(part * 3 * bool(right))


def test_an_mjpeg_camera_may_ask_for_digest_authentication():
    def width(url, password):
        camera = Camera(url=f"{url}/video", username="viewer", password=password)
        with dialled(camera, loopback_only()) as container:
            return next(container.decode(video=0)).width

    with http_server(DigestCamera) as url:
        assert width(url, "p@ss #1") == 640
        with pytest.raises(UnavailableError, match="refused the username or the password"):
            width(url, "p@ss #2")
