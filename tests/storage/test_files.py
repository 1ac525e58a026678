import pytest

from penwatch.errors import PenwatchError
from penwatch.storage.files import Files


def test_replicas_share_the_folder_that_a_file_address_names(tmp_path):
    folder = tmp_path / "shared evidence"
    Files(folder.as_uri()).put("hill/one", b"clip")
    assert Files(folder.as_uri()).get("hill/one") == (folder / "hill/one").read_bytes() == b"clip"


@pytest.mark.parametrize("place", ["evidence", "file://evidence", "gs://bucket"])
def test_any_other_address_is_refused(place):
    with pytest.raises(PenwatchError, match="s3://BUCKET/PREFIX or file:///FOLDER"):
        Files(place)
