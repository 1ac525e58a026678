"""Files as cameras and phones write them, through the whole chain."""

import json
import subprocess
import sys

import av
import numpy as np
import pytest
from typer.testing import CliRunner

from penwatch.boxes import overlap
from penwatch.cli.main import app
from penwatch.report.drawing import VERDICT_COLOURS
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.video.pictures import encode_jpeg
from support import encode, penwatch, read_csv, read_summary

TIMES_S = np.arange(30) / 10
CORNERS = ("x_min", "y_min", "x_max", "y_max")


@pytest.fixture(scope="module")
def shots():
    renderer = Renderer(live(Scenario(seed=4, seconds=4, animals=3, size=(448, 320))))
    return [renderer.shot(time_s) for time_s in TIMES_S]


@pytest.fixture(scope="module")
def pictures(shots):
    return np.stack([shot.pixels for shot in shots])


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def analyze(video, out, *options):
    run("analyze", video, "--out", out, *options)
    return read_summary(out), read_csv(out / "tracks.csv")


def assert_boxes_are_true(rows, shots):
    assert {row["track_id"] for row in rows} == {"1", "2", "3"}
    for row in rows:
        box = np.array([[row[name] for name in CORNERS]], float)
        assert overlap(box, shots[round(10 * float(row["time_s"]))].boxes).max() > 0.6


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("corral nº 2: el ñandú %03d.mp4", {}),
        ("h265.mp4", {"codec": "libx265"}),
        ("ten bit.mkv", {"codec": "libx265", "pix_fmt": "yuv420p10le"}),
        ("mjpeg.avi", {"codec": "mjpeg", "pix_fmt": "yuvj422p"}),
        ("h264.ts", {}),
        ("program stream.mp4", {"container": "vob"}),
        ("grey.mkv", {"pix_fmt": "gray"}),
    ],
)
def test_every_format_gives_the_same_animals(tmp_path, shots, pictures, name, how):
    summary, rows = analyze(encode(tmp_path / name, pictures, TIMES_S, **how), tmp_path / "out")
    assert_boxes_are_true(rows, shots)
    assert (summary["video"]["observed_s"], summary["notes"]) == (3, [])
    assert (summary["status"], summary["score"]) == ("not enough data", None)
    assert {row["timestamp"] for row in rows} == {""}


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_boxes_are_in_the_upright_picture(tmp_path, shots, pictures, rotation):
    stored = np.rot90(pictures, -rotation // 90, (1, 2))
    summary, rows = analyze(
        encode(tmp_path / "a.mp4", stored, TIMES_S, rotation=rotation), tmp_path
    )
    assert (summary["video"]["width"], summary["video"]["height"]) == (448, 320)
    assert_boxes_are_true(rows, shots)


def test_a_variable_frame_rate_is_weighted_by_time(tmp_path, shots, pictures):
    kept = [*range(10), 15, 22, 28, 29]
    summary, rows = analyze(encode(tmp_path / "a.mkv", pictures[kept], TIMES_S[kept]), tmp_path)
    assert_boxes_are_true(rows, shots)
    assert [a["seen_s"] for a in summary["animals"]] == pytest.approx([3] * 3, abs=0.15)


def test_an_odd_size_is_analysed_and_annotated_as_browsers_need(tmp_path, shots, pictures):
    video = encode(tmp_path / "a.mkv", pictures[:, :319, :447], TIMES_S, pix_fmt="yuv444p")
    summary, rows = analyze(video, tmp_path, "--annotate", "--every-frame")
    assert_boxes_are_true(rows, shots)
    assert summary["video"]["frames_analysed"] == 30
    data = (tmp_path / "annotated.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(tmp_path / "annotated.mp4") as annotated:
        frames = list(annotated.decode(video=0))
        assert (annotated.streams.video[0].codec.name, frames[0].format.name) == ("h264", "yuv420p")
    assert [frame.time for frame in frames] == pytest.approx(TIMES_S)
    x, y = (round(float(rows[-1][name])) for name in ("centroid_x", "y_max"))
    edge = frames[-1].to_ndarray(format="rgb24")[y, x].tolist()
    assert edge == pytest.approx(VERDICT_COLOURS[0], abs=25)


def test_a_folder_of_segments_is_one_recording_with_its_gap(tmp_path, pictures):
    for name in ("2027-03-01_08-00-00.mp4", "2027-03-01_08-00-03.mp4", "2027-03-01_08-20-00.mp4"):
        encode(tmp_path / name, pictures, TIMES_S)
    summary, rows = analyze(tmp_path, tmp_path / "out")
    assert (summary["video"]["duration_s"], summary["video"]["observed_s"]) == (1203, 9)
    assert summary["notes"] == ["There is no video from 0:06 to 20:00."]
    assert (rows[-1]["time_s"], rows[-1]["timestamp"]) == ("1202.900", "2027-03-01T08:20:02.900")


def test_start_sets_the_timestamps(tmp_path, pictures):
    video = encode(tmp_path / "a.mp4", pictures, TIMES_S)
    _, rows = analyze(video, tmp_path, "--start", "2027-03-01 23:59:59+01:00")
    assert rows[-1]["timestamp"] == "2027-03-02T00:00:01.900+01:00"


def test_a_cut_file_gives_results_up_to_the_cut_and_says_so(tmp_path, shots, pictures):
    video = encode(tmp_path / "a.mp4", pictures, TIMES_S, options={"movflags": "faststart"})
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 5])
    assert "a.mp4 is cut off" in run("analyze", video, "--out", tmp_path)
    assert 0.5 < read_summary(tmp_path)["video"]["observed_s"] < 2.5
    assert "a.mp4 is cut off" in (tmp_path / "report.html").read_text()


def test_black_time_is_unknown(tmp_path, pictures):
    summary, rows = analyze(
        encode(tmp_path / "a.mp4", 0 * pictures, TIMES_S), tmp_path, "--annotate"
    )
    assert (summary["video"]["observed_s"], summary["score"], rows) == (0, None, [])
    assert "black" in summary["reason"]


@pytest.mark.parametrize("content", [b"", b"not a video", None])
def test_a_bad_file_gets_one_line_and_leaves_earlier_output_whole(tmp_path, pictures, content):
    out = tmp_path / "out"
    analyze(encode(tmp_path / "good.mp4", pictures, TIMES_S), out)
    before = {path: path.read_bytes() for path in out.iterdir()}
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    result = penwatch("analyze", tmp_path / "bad.mp4", "--out", out, check=False)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "bad.mp4" in line
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_memory_does_not_grow_with_the_video(tmp_path, pictures):
    def peak_kib(repeats):
        looped = list(pictures[::2, ::2, ::2]) * repeats
        video = encode(tmp_path / "a.mp4", looped, np.arange(len(looped)) / 5)
        watch = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = [sys.executable, "-m", "penwatch", "analyze", video, "--out", tmp_path]
        return int(subprocess.check_output([sys.executable, "-c", watch, *command]).split()[-1])

    # The first run may have to compile the detector, which takes more than any other.
    peak_kib(1)
    # The queues between threads hold up to 35 MB, by how the threads happen to run. Keeping the
    # 2,400 more frames would take 130 MB, and keeping only the looks at them 160 MB.
    assert peak_kib(200) - peak_kib(40) < 80_000


def test_detect_writes_one_coco_annotation_for_each_animal(tmp_path, shots):
    (tmp_path / "día 1").mkdir()
    (tmp_path / "día 1" / "pen.JPG").write_bytes(encode_jpeg(shots[0].pixels))
    (tmp_path / "broken.png").write_bytes(b"broken")
    assert "broken.png is not a picture" in run(
        "detect", tmp_path, "--out", tmp_path / "found.json"
    )
    coco = json.loads((tmp_path / "found.json").read_text())
    assert [(i["file_name"], i["width"], i["height"]) for i in coco["images"]] == [
        ("día 1/pen.JPG", 448, 320)
    ]
    boxes = np.array([annotation["bbox"] for annotation in coco["annotations"]])
    boxes[:, 2:] += boxes[:, :2]
    assert len(boxes) == 3
    assert overlap(boxes, shots[0].boxes).max(0).min() > 0.7


def test_an_animal_that_stays_down_is_shown_with_its_picture(tmp_path):
    penwatch(
        "simulate",
        "--out",
        tmp_path,
        "--seed",
        4,
        "--animals",
        5,
        "--lame",
        0,
        "--ill",
        "downed",
        "--fps",
        2,
        "--size",
        "480x360",
    )
    (tmp_path / "pen.yaml").write_text(
        "feeding_times: 07:31\nfloor: {picture: [[0, 0], [1, 0], [1, 1], [0, 1]],"
        " metres: [[0, 0], [5, 0], [5, 4], [0, 4]]}"
    )
    out, start = tmp_path / "report", "2027-03-01T07:30"
    penwatch(
        "analyze",
        tmp_path / "video.mp4",
        "--out",
        out,
        "--pen",
        tmp_path / "pen.yaml",
        "--start",
        start,
    )
    (place,) = read_summary(out)["downed"]
    walked = {
        int(row["track_id"]): float(row["distance_m"]) for row in read_csv(out / "animals.csv")
    }
    assert walked.pop(place["track_id"]) < 0.5 < min(walked.values())
    assert "The place where it lay" in (out / "report.html").read_text()
    assert len(read_csv(out / "meals.csv")) == 5
    penwatch("classify", out, "--out", out / "scores.csv")
    assert read_csv(out / "scores.csv")
