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
        ("head_count: [1]", "line 1"),
        ("name: 'open", "not valid YAML"),
        ("", "must hold lines"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    (tmp_path / "pen.yaml").write_text(text)
    with pytest.raises(PenwatchError, match=cause):
        read_pen(tmp_path / "pen.yaml")
