import pytest

from penwatch.cli.pen_file import read_pen
from penwatch.errors import PenwatchError
from penwatch.v1.common_pb2 import Pen


@pytest.mark.parametrize(
    "content",
    [
        b"name: 007\nhead_count: 12\nfeeding: ad-lib\n",
        b"\xef\xbb\xbf# Top shed\r\n\r\nName: '007'\r\nHead Count: 12  \r\nFEEDING: Ad Lib",
        "---\nname: 007\nhead-count: '12'\nfeeding: ad_lib".encode("utf-16"),
        b'{"name": "007", "head_count": 12, "feeding": "ad-lib"}',
    ],
)
def test_a_pen_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "pen.yaml").write_bytes(content)
    assert read_pen(tmp_path / "pen.yaml") == Pen(
        name="007", head_count=12, feeding="FEEDING_AD_LIB"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("heads: 12", "heads: not one of name, head_count, feeding"),
        ("head_count: twelve", "head_count: .*'twelve'"),
        ("head_count: 0", "head_count"),
        ("head_count: 1\nhead count: 2", "line 2: head count is given twice"),
        ("head_count: [1]", "head_count"),
        ("a: &a [*a]", "line 1: too large or too deep"),
        (f"a: &a {[1] * 300}\nb: [{'*a, ' * 300}]", "with its aliases written out"),
        ("name: Top\nhead_count:\xa012\nfeeding: timed", "line 2: write plain spaces"),
        ("zones:\n\tfeeder: []", "line 2: write plain spaces"),
        ("feeding_times: 25:00", "feeding_times: expected times such as 07:30"),
        ("feeding: ad lib\nfeeding_times: 7:00", "no feeding_times"),
        ("zones: {feeder: [[0, 0], [640, 0], [640, 50]]}", "fractions of the picture"),
        ("zones: {feeder: [[0, 0], [1, 0]]}", "3 to 64 corners"),
        ("zones: {trough: [[0, 0], [1, 0], [1, 1]]}", "zones: trough"),
        ("floor: {picture: [[0, 0]]}", "floor: metres: missing"),
        (
            "floor: {picture: [[0, 0], [1, 1], [1, 0], [0, 1]],"
            " metres: [[0, 0], [4, 0], [4, 3], [0, 3]]}",
            "picture points must go round it in order",
        ),
        ("name: 'open", "not valid YAML"),
        ("", "must hold lines"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    (tmp_path / "pen.yaml").write_text(text)
    with pytest.raises(PenwatchError, match=cause):
        read_pen(tmp_path / "pen.yaml")


@pytest.mark.parametrize("times", ["[07:30, 16:00]", "7.30; 4:00 PM", "\n  - 7:30 am\n  - 16h00"])
def test_a_full_pen_file(tmp_path, times):
    (tmp_path / "mine.json").write_text('{"verdict": "normal"}')
    (tmp_path / "pen.yaml").write_text(
        f"""Feeding times: {times}
tree: mine.json
zones:
  Feeder: [[0, 0], [1, 0], [1, 0.1]]
  ignore:
    - [[0, 0.9], [1, 0.9], [1, 1]]
    - [[0, 0], [0.1, 0], [0, 1]]
floor:
  picture: [[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]]
  metres: [[0, 0], [6, 0], [6, 4], [0, 4]]
  fisheye degrees: 160
"""
    )
    pen = read_pen(tmp_path / "pen.yaml")
    assert pen.feeding_times_s == [27_000, 57_600]
    assert [(zone.kind, len(zone.corners)) for zone in pen.zones] == [(1, 6), (3, 6), (3, 6)]
    assert (pen.floor.metres[2:6], pen.floor.fisheye_degrees) == ([6, 0, 6, 4], 160)
    assert pen.tree == '{"verdict": "normal"}'
