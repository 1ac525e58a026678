import pytest

from penwatch.storage.store import Store
from penwatch.v1.evidence_pb2 import ReadEvidenceRequest
from penwatch.v1.welfare_pb2 import GetReportRequest
from support import penwatch
from yard import JPEG, NOON, PEN, Yard, fight


def everything(store):
    yard = Yard(store)
    yard.now_s = NOON + 100
    (alert,) = yard.alerts()
    read = ReadEvidenceRequest(
        evidence_id=alert.snapshot.id, key=alert.snapshot.url.partition("key=")[2]
    )
    assert yard(read).data == JPEG
    return (
        alert,
        yard.periods(NOON),
        yard(GetReportRequest(pen_id=PEN, start_s=NOON, end_s=NOON + 100)),
        yard.notices(),
    )


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgres", marks=pytest.mark.stack)])
def test_a_backup_of_a_running_store_restores_whole(kind, request, tmp_path):
    def place(name):
        urls = [
            request.getfixturevalue(each).new() for each in ("postgres", "s3") if kind == "postgres"
        ]
        flags = [
            part for pair in zip(("--database", "--evidence"), urls, strict=False) for part in pair
        ]
        return (tmp_path / name, *urls), ["--data", tmp_path / name, *flags]

    (old, old_flags), (new, new_flags) = place("old"), place("new")
    with Store(*old) as store:
        yard = Yard(store).stock()
        yard.live(90, episodes=[fight(NOON)])
        yard.judge()
        expected = everything(store)
        penwatch("backup", "--out", tmp_path / "backup", *old_flags)
        assert (
            "is not empty"
            in penwatch("restore", tmp_path / "backup", *old_flags, check=False).stderr
        )
    penwatch("restore", tmp_path / "backup", *new_flags)
    with Store(*new) as store:
        assert everything(store) == expected
        assert Yard(store).live(100).new_seconds == 10
