from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.errors import PenwatchError
from penwatch.video.placing import time_in_name
from penwatch.video.plan import plan_recording
from penwatch.video.recording import Recording
from support import noise_video


def layout(folder):
    return [(segment.name, segment.offset_s) for segment in plan_recording([folder]).segments]


@given(
    st.datetimes(datetime(2001, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(
        [
            "%Y%m%d%H%M%S",
            "%Y%m%d_%H%M%S",
            "%Y-%m-%dT%H-%M-%S",
            "%Y-%m-%d %H.%M.%S",
            "%Y-%m-%d at %H.%M.%S",
            "%Y-%m-%d-%Hh%Mm%Ss",
        ]
    ),
    st.sampled_from(["{}.mp4", "ch01_{}_20991231235959.dav", "VID_{}.MOV", "pen 12 - {} (1).mkv"]),
)
def test_a_time_is_read_from_a_name_however_it_is_spelt(time, spelling, name):
    assert time_in_name(name.format(time.strftime(spelling))) == time.replace(microsecond=0)


@pytest.mark.parametrize(
    "name", ["pen.mp4", "20271399_000000.mp4", "01-02-2027 10.00.00.mp4", "2027-03-01.mp4"]
)
def test_a_doubtful_name_gives_no_time(name):
    assert time_in_name(name) is None


def test_a_unix_time_in_a_name_is_utc():
    assert time_in_name("1800000000.mp4") == datetime(2027, 1, 15, 8, tzinfo=UTC)


def test_times_in_names_order_the_files_and_keep_gaps(tmp_path):
    for name in ("b_20270301_235000.mp4", "a_20270302_001000.mp4"):
        noise_video(tmp_path / name)
    assert layout(tmp_path) == [("b_20270301_235000.mp4", 0), ("a_20270302_001000.mp4", 1200)]


@pytest.mark.parametrize(("second", "offset_s"), [("08:10:00", 600), ("08:00:01", None)])
def test_creation_times_place_files_unless_they_would_overlap(tmp_path, second, offset_s):
    for name, time in (("a.mp4", "08:00:00"), ("b.mp4", second)):
        noise_video(tmp_path / name, metadata={"creation_time": f"2027-03-01T{time}Z"})
    assert layout(tmp_path)[1] == ("b.mp4", offset_s)


def test_a_running_stream_clock_keeps_the_gap_of_a_lost_segment(tmp_path):
    for number, start_s in ((0, 10), (2, 1210)):
        noise_video(tmp_path / f"{number}.ts", start_s=start_s)
    assert layout(tmp_path)[1] == ("2.ts", pytest.approx(1200))


@pytest.mark.parametrize(
    ("names", "offsets_s"),
    [
        (["08.00.00-08.10.00[R]", "08.20.00-08.30.00[R]"], [0, 1200]),
        (["pen_080000", "pen_081000"], [0, 600]),
        (["pen3_000", "pen3_001", "pen3_004"], [0, 2, 8]),
        (["000001", "000002", "000003"], [None] * 3),
        (["20270301_0800_part1", "20270301_0800_part2"], [None] * 2),
    ],
)
def test_a_time_of_day_or_a_missing_number_in_the_names_keeps_a_gap(tmp_path, names, offsets_s):
    for name in names:
        noise_video(tmp_path / f"{name}.mp4")
    assert layout(tmp_path) == [(f"{n}.mp4", s) for n, s in zip(names, offsets_s, strict=True)]


def test_files_without_times_are_joined_in_natural_order_with_a_note(tmp_path):
    for name in ("part10.mp4", "part2.MP4"):
        noise_video(tmp_path / name, container="mp4")
    (tmp_path / "part5.mp4").touch()
    (tmp_path / "notes.txt").write_text("wormed on Monday")
    plan = plan_recording([tmp_path])
    assert [segment.name for segment in plan.segments] == ["part2.MP4", "part10.mp4"]
    assert "part5.mp4 is empty" in plan.notes[0]
    assert "no start times" in plan.notes[1]
    times_s = [frame.time_s for frame in Recording(plan.segments).frames()]
    assert times_s == pytest.approx([n / 10 for n in range(40)])


def test_overlapping_time_is_read_once_and_noted(tmp_path):
    for name in ("20270301_080000.mp4", "20270301_080002.mp4"):
        noise_video(tmp_path / name, 6)
    recording = Recording(plan_recording([tmp_path]).segments)
    assert len(list(recording.frames())) == 80
    assert "overlap" in recording.notes[0]


def test_two_cameras_in_one_folder_are_refused(tmp_path):
    for name in ("ch1_20270301_080000.mp4", "ch2_20270301_080000.mp4"):
        noise_video(tmp_path / name)
    with pytest.raises(PenwatchError, match="one camera"):
        plan_recording([tmp_path])
