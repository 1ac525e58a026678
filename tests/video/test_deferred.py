"""Large videos, whose frames are decoded only when they are wanted."""

import random
from concurrent.futures import ThreadPoolExecutor

import av
import cv2
import numpy as np
import pytest

from penwatch.video import deferred
from penwatch.video.deferred import Deferred
from penwatch.video.live import PROVING_FRAMES, live_frames
from penwatch.video.recording import Recording, Segment
from support import encode

COUNT, FPS, SMALL = 50, 25, (160, 90)
CAMERA = {"libx264": {"bf": "0"}, "libx265": {"x265-params": "log-level=none:keyint=10:bframes=0"}}


def large_video(path, codec="libx264", size=(1280, 720), tuning=None, **how):
    scenery = cv2.resize(np.random.default_rng(0).integers(30, 220, (18, 32, 3), np.uint8), size)
    pictures = [np.roll(scenery, 3 * n, 1) for n in range(COUNT)]
    tuning = CAMERA[codec] | (tuning or {})
    return encode(path, pictures, np.arange(COUNT) / FPS, codec, fps=FPS, tuning=tuning, **how)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return large_video(
        tmp_path_factory.mktemp("large") / "a.mp4", options={"movflags": "faststart"}
    )


def recording_of(path, **how):
    return Recording([Segment(path, path.name)], **how)


def plainly_decoded(path):
    with av.open(path) as container:
        return [frame.to_ndarray() for frame in container.decode(video=0)]


@pytest.fixture
def decoded_places(monkeypatch):
    places, decode = [], deferred._Group._decode

    def counting(group, packet):
        places.append(packet and packet.pts)
        decode(group, packet)

    monkeypatch.setattr(deferred._Group, "_decode", counting)
    return places


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mp4", {}),
        ("a.ts", {}),
        ("raw.h264", {}),
        ("hevc.mkv", {"codec": "libx265"}),
        ("gradual refresh.mp4", {"tuning": {"intra-refresh": "1"}}),
    ],
)
def test_frames_asked_for_in_any_order_by_any_thread_are_those_of_a_plain_decoder(
    tmp_path, name, how
):
    path = large_video(tmp_path / name, **how)
    recording, expected = recording_of(path), plainly_decoded(path)
    sources = list(recording.frames())
    assert all(isinstance(source.picture, Deferred) for source in sources)
    assert [source.time_s for source in sources] == pytest.approx(np.arange(COUNT) / FPS, abs=1e-3)
    random.Random(0).shuffle(sources)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda s: (s.frame.to_ndarray() == expected[s.index]).all(), sources))
    assert not recording.notes


def test_looking_only_at_keyframes_decodes_only_keyframes(video, decoded_places):
    shortcuts = [s for s in recording_of(video, hasty=True).frames() if s.is_shortcut]
    assert [source.index for source in shortcuts] == [0, 10, 20, 30, 40]
    assert all(source.grey(SMALL).any() for source in shortcuts)
    assert decoded_places == [0] * 5


def test_packets_do_not_pile_up_when_nobody_looks(tmp_path, decoded_places, monkeypatch):
    monkeypatch.setattr(deferred, "MOST_WAITING", 10)
    path = large_video(tmp_path / "a.mp4", tuning={"g": "1000"})
    assert sum(1 for _ in recording_of(path).frames()) == COUNT
    assert len(decoded_places) >= COUNT - 10


def test_a_turned_video_is_upright_in_every_group(tmp_path):
    sources = list(recording_of(large_video(tmp_path / "a.mp4", rotation=90)).frames())
    assert {source.size for source in sources} == {(720, 1280)}
    assert sources[-1].rgb((90, 160)).shape == (160, 90, 3)


def test_rough_decoding_is_close_once_shrunk_and_ends_when_keyframes_are_far_apart(
    tmp_path, monkeypatch
):
    def errors():
        pairs = zip(
            recording_of(path, hasty=True).frames(), recording_of(path).frames(), strict=True
        )
        return [cv2.absdiff(a.rgb((640, 352)), b.rgb((640, 352))).mean() for a, b in pairs]

    path = large_video(tmp_path / "a.mp4", size=(1920, 1080), tuning={"crf": "30"})
    assert 0 < min(errors()[1::10]) <= max(errors()) < 1.5
    monkeypatch.setattr(deferred, "LONGEST_ROUGH", 8)
    assert not any(errors()[10:])


def test_frames_that_nothing_depends_on_are_skipped_and_still_counted(tmp_path):
    path = large_video(tmp_path / "a.mp4", tuning={"bf": "3", "b_strategy": "0"})
    recording, expected = recording_of(path, hasty=True), plainly_decoded(path)
    sources = list(recording.frames())
    assert 0.4 * COUNT < len(sources) < 0.7 * COUNT
    assert all(source.index == round(source.time_s * FPS) for source in sources)
    assert all((s.frame.to_ndarray() == expected[s.index]).all() for s in sources)
    assert recording.frames_read == COUNT


def damaged_copy(video, path, number):
    with av.open(video) as container:
        packet = [p for p in container.demux(video=0) if p.size][number]
    data = bytearray(video.read_bytes())
    data[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    path.write_bytes(data)
    return path


def test_a_frame_that_cannot_be_decoded_is_black_and_is_reported(video, tmp_path):
    recording = recording_of(damaged_copy(video, tmp_path / "a.mp4", 23), hasty=True)
    black = [source.index for source in recording.frames() if not source.grey(SMALL).any()]
    assert black == [23]
    assert recording.notes == ["a.mp4 has 1 damaged frames."]


def test_a_cut_file_says_so(video, tmp_path):
    (path := tmp_path / "a.mp4").write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    recording = recording_of(path, hasty=True)
    assert 10 < sum(source.grey(SMALL).any() for source in recording.frames()) < 40
    assert recording.cut_off


def test_a_live_stream_gives_nothing_from_a_damaged_frame_to_the_next_keyframe(video, tmp_path):
    clock, timed = iter(np.arange(1e9, 1e9 + 100, 0.1)), []
    with av.open(damaged_copy(video, tmp_path / "a.mp4", 33)) as container:
        frames = live_frames(container, lambda: next(clock), print, timed.append)
        sources = [next(frames) for _ in range(COUNT)]
    assert sum(isinstance(source.picture, Deferred) for source in sources) == COUNT - PROVING_FRAMES
    assert [s.index for s in sources if not s.grey(SMALL).any()] == [*range(33, 40)]
    assert len(timed) == COUNT
