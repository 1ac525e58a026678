import wave

import pytest

from penwatch.errors import PenwatchError
from penwatch.video.file import VideoFile
from support import noise_video

FORMS = {
    "index first.mp4": {"options": {"movflags": "faststart"}},
    "fragments.mp4": {"options": {"movflags": "frag_keyframe+empty_moov"}},
    "h264.mkv": {},
    "never closed.mkv": {"options": {"live": "1"}},
    "h265.mkv": {"codec": "libx265"},
    "h264.avi": {},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "h264.ts": {},
    "h265.ts": {"codec": "libx265"},
    "program stream.mp4": {"container": "vob"},
}


def read(path):
    with VideoFile(path, path.name) as file:
        return [decoded.time_s for decoded in file.frames()], file


@pytest.mark.parametrize("name", FORMS)
def test_a_whole_file_gives_every_frame_on_time_and_no_complaint(tmp_path, name):
    times_s, file = read(noise_video(tmp_path / name, 4, **FORMS[name]))
    assert times_s == pytest.approx([n / 10 for n in range(40)], abs=0.002)
    assert (file.cut_off, file.damaged_frames) == (False, 0)


@pytest.mark.parametrize("share", [0.43, 0.61, 0.77])
@pytest.mark.parametrize("name", FORMS)
def test_a_cut_file_gives_the_frames_before_the_cut_and_says_so(tmp_path, name, share):
    path = noise_video(tmp_path / name, 4, **FORMS[name])
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size) | 1])
    times_s, file = read(path)
    assert len(times_s) == pytest.approx(40 * share, abs=6)
    assert file.cut_off


def test_a_clock_that_restarts_is_carried_on(tmp_path):
    part = noise_video(tmp_path / "part.ts", 3).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part + part)
    assert read(tmp_path / "joined.ts")[0] == pytest.approx([n / 10 for n in range(60)], abs=0.002)


def test_damage_in_the_middle_is_counted_and_the_rest_is_read(tmp_path):
    path = noise_video(tmp_path / "a.ts", 6)
    data = path.read_bytes()
    middle = len(data) // 376 * 188
    path.write_bytes(data[:middle] + data[middle + 5 * 188 :])
    times_s, file = read(path)
    assert times_s[-1] == pytest.approx(5.9)
    assert file.damaged_frames
    assert not file.cut_off


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "is empty"), (b"a shopping list\n" * 200, "not a video"), (bytes(5000), "not a video")],
)
def test_what_is_not_video_is_named_as_such(tmp_path, content, reason):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(PenwatchError, match=f"a.mp4 .*{reason}"):
        read(tmp_path / "a.mp4")


def test_an_mp4_cut_before_its_index_is_explained(tmp_path):
    path = noise_video(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(PenwatchError, match="cut off"):
        read(path)


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000))
    with pytest.raises(PenwatchError, match="a.wav"):
        read(tmp_path / "a.wav")


def test_a_playlist_cannot_reach_other_files(tmp_path):
    noise_video(tmp_path / "other.ts")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.ts\n")
    with pytest.raises(PenwatchError, match="not a video"):
        read(tmp_path / "list.mp4")
