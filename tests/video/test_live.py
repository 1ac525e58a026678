import io
import socket
import threading
from contextlib import contextmanager

import av
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from penwatch.errors import LimitError, PenwatchError, UnavailableError
from penwatch.ingest.view import Freeze, thumbnail
from penwatch.v1.registry_pb2 import Camera
from penwatch.video.dialling import dialled
from penwatch.video.live import Anchor
from penwatch.video.pictures import encode_jpeg
from penwatch.video.recording import Recording, Segment
from penwatch.video.reel import Reel
from penwatch.video.stills import decode_still
from support import encode
from yard import JPEG, loopback_only


@given(
    st.floats(-1e5, 1e5) | st.floats(-3, 0), st.lists(st.floats(0, 0.5), min_size=60, max_size=60)
)
@example(-1.9, [0, 0.3] * 30)
def test_frames_stay_near_our_clock_whatever_the_cameras_clock_does(jump_s, delays_s):
    anchor, kept = Anchor(), []
    for number, delay_s in enumerate(delays_s):
        stamp_s, now_s = 5000 + number / 5 + jump_s * (number >= 20), 1e9 + number / 5 + delay_s
        if anchor.keeps_up(stamp_s, now_s):
            kept.append(number)
            assert -1e-6 <= now_s - (stamp_s + anchor.offset_s) <= 2 + 1e-6
    # A jump costs one short gap, which jitter may put off.
    skipped = sorted(set(range(60)) - set(kept))
    assert not skipped or 20 <= skipped[0] <= skipped[-1] < skipped[0] + 10


@pytest.mark.parametrize(
    ("name", "codec", "copied"),
    [
        ("a.mp4", "libx264", "h264"),
        ("a.ts", "libx264", "h264"),
        ("a.mkv", "libx265", "hevc"),
        ("a.avi", "mpeg4", "h264"),
    ],
)
def test_a_clip_begins_at_a_keyframe_before_the_event_and_plays(tmp_path, name, codec, copied):
    levels = np.arange(80) * 3
    path = encode(
        tmp_path / name,
        [np.full((96, 128, 3), level, np.uint8) for level in levels],
        np.arange(80) / 10,
        codec,
    )
    reel = Reel()
    list(reel.tapped(Recording([Segment(path, name)]).frames()))
    start_s, data = reel.clip(3.5, 6)
    with av.open(io.BytesIO(data)) as clip:
        frames = list(clip.decode(video=0))
        assert clip.streams.video[0].codec_context.name == copied
    assert 2 <= start_s <= 3.5
    assert frames[-1].time - frames[0].time + start_s >= 5.4
    for frame in frames:
        assert frame.to_ndarray(format="rgb24").mean() == pytest.approx(
            30 * (start_s + frame.time - frames[0].time), abs=5
        )
    assert reel.frame_at(4.3).rgb((8, 8)).mean() == pytest.approx(129, abs=3)
    with pytest.raises(PenwatchError, match="no longer held"):
        reel.clip(100, 110)


def test_a_picture_that_is_too_large_is_refused_from_its_header():
    at = JPEG.index(b"\xff\xc0") + 5
    with pytest.raises(PenwatchError, match="8192x4320"):
        decode_still(JPEG[:at] + b"\x7f\x00\x7f\x00" + JPEG[at + 4 :])
    with pytest.raises(LimitError, match="8 MiB"):
        decode_still(JPEG + bytes(2**23))
    assert decode_still(encode_jpeg(np.zeros((48, 64, 3), np.uint8))).size == (64, 48)


@pytest.mark.parametrize(("noise", "frozen_s"), [(0, 29), (2, 0)])
def test_a_frozen_picture_is_told_from_a_still_pen(noise, frozen_s):
    rng, freeze = np.random.default_rng(0), Freeze()
    scene = rng.integers(0, 200, (96, 128, 3), np.uint8)
    frames = (scene + rng.integers(0, noise + 1, scene.shape, np.uint8) for _ in range(61))
    assert (
        sum(freeze.is_frozen(s, pixels, thumbnail(pixels)) for s, pixels in enumerate(frames))
        == frozen_s
    )


@contextmanager
def answering(reply):
    def serve():
        with listener.accept()[0] as link:
            while link.recv(4096):
                link.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_cameras_redirect_is_not_followed(scheme):
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        elsewhere.setblocking(False)
        target = f"{scheme}://127.0.0.1:{elsewhere.getsockname()[1]}/"
        reply = (
            f"{scheme.upper()}/1.0 302 Found\r\nCSeq: 1\r\nLocation:"
            f" {target}\r\nContent-Length: 0\r\n\r\n"
        )
        with (
            answering(reply.encode()) as port,
            pytest.raises(UnavailableError, match="redirects|302"),
            dialled(Camera(url=f"{scheme}://127.0.0.1:{port}/"), loopback_only()),
        ):
            pass
        with pytest.raises(BlockingIOError):
            elsewhere.accept()


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_camera_that_never_answers_is_given_up_without_its_password(scheme, monkeypatch):
    for module in ("penwatch.pinned_http", "penwatch.video.dialling"):
        monkeypatch.setattr(f"{module}.TIMEOUT_S", 0.3)
    with (
        answering(b"") as port,
        pytest.raises(UnavailableError) as error,
        dialled(
            Camera(url=f"{scheme}://127.0.0.1:{port}/", username="me", password="canary"),
            loopback_only(),
        ),
    ):
        pass
    assert "canary" not in str(error.value)
