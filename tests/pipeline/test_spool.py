import sqlite3
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.errors import PenwatchError, UnavailableError
from penwatch.ingest.timekeeping import era_at_start
from penwatch.pipeline.courier import Courier
from penwatch.pipeline.spool import Lane, Spool, State
from penwatch.v1.evidence_pb2 import PutEvidenceRequest
from yard import NOON, fight, seconds

EVER = (0, 1e12)


def starts(spool):
    return [
        item.request.frames[0].start_s - NOON
        for item in spool.items("run", Lane.RECORD, EVER, 1000)
    ]


@given(st.lists(st.integers(0, 5000), max_size=30), st.integers(500, 20_000))
def test_a_spool_keeps_to_its_size_gives_up_clips_first_and_counts_it_all(sizes, most_bytes):
    with closing(Spool(":memory:", most_bytes)) as spool:
        for second, size in enumerate(sizes):
            lost_s = spool.account().lost_seconds
            spool.put(
                PutEvidenceRequest(run={"id": "run"}, clip=bytes(size))
                if size % 2
                else seconds(NOON + second, 1),
                State.READY,
            )
            account, clips = spool.account(), spool.items("run", Lane.CLIP, EVER, 1000)
            assert account.spool_bytes <= most_bytes
            assert account.lost_seconds == lost_s or not clips
        account, records = (
            spool.account(),
            [second for second, size in enumerate(sizes) if not size % 2],
        )
        assert starts(spool) == records[account.lost_seconds :]
        assert account.lost_evidence + len(spool.items("run", Lane.CLIP, EVER, 1000)) == len(
            sizes
        ) - len(records)


def test_only_the_refused_second_is_set_aside_and_it_is_offered_again_at_the_next_start(tmp_path):
    taken, trouble = [], UnavailableError("down")

    def call(request):
        if trouble and (
            isinstance(trouble, UnavailableError) or NOON + 2 in [f.start_s for f in request.frames]
        ):
            raise trouble
        taken.extend(frame.start_s - NOON for frame in request.frames)

    courier = Courier(tmp_path / "spool.db", 1e6, call)
    for second in range(5):
        courier.take(seconds(NOON + second, 1), State.READY)
    with pytest.raises(UnavailableError):
        courier.carry_live()
    trouble = PenwatchError("no")
    assert courier.carry_live()
    assert (taken, courier.account().set_aside_seconds, courier.carry_live()) == (
        [0, 1, 3, 4],
        1,
        False,
    )
    trouble = None
    Courier(tmp_path / "spool.db", 1e6, call).carry_live()
    assert taken == [0, 1, 3, 4, 2]


@pytest.mark.parametrize(("shift_s", "expected", "aside"), [(0, [0, 1, 3], 1), (100, [0, 103], 2)])
def test_what_a_wrong_clock_stamped_is_put_right_or_else_set_aside(
    tmp_path, shift_s, expected, aside
):
    with closing(Spool(tmp_path / "spool.db", 1e6)) as spool:
        for second, state in enumerate([State.READY, State.UNCONFIRMED, State.DOUBTFUL]):
            spool.put(seconds(NOON + second, 1), state)
    with closing(Spool(tmp_path / "spool.db", 1e6)) as spool:
        spool.put(seconds(NOON + 3, 1, episodes=[fight(NOON)]), State.DOUBTFUL)
        assert starts(spool) == [0]
        spool.settle(shift_s)
        assert (starts(spool), spool.account().set_aside_seconds) == (expected, aside)
        assert (
            spool.items("run", Lane.RECORD, EVER, 9)[-1].request.episodes[0].peak_s
            == NOON + 1 + shift_s
        )


def test_a_host_that_wakes_in_the_past_goes_on_from_the_last_known_time():
    era = era_at_start(0, time.time() + 1e6)
    assert (era.state, era.now()) == (State.DOUBTFUL, pytest.approx(time.time() + 1e6, abs=5))


def test_a_damaged_spool_is_kept_apart_and_a_newer_one_is_refused(tmp_path):
    (path := tmp_path / "spool.db").write_bytes(b"not a database" * 100)
    Courier(path, 1e6, print).take(seconds(NOON, 1), State.READY)
    assert len(list(tmp_path.glob("spool.damaged-*"))) == 1
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(PenwatchError, match="newer Penwatch"):
        Spool(path, 1e6)
