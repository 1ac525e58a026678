import time

import pytest

from penwatch.errors import PenwatchError
from penwatch.pipeline.courier import Courier
from penwatch.pipeline.spool import State
from yard import NOON, fight, seconds


def test_seconds_share_a_call_but_a_fight_and_a_shutdown_do_not_wait(tmp_path, monkeypatch):
    calls, now_s = [], NOON
    monkeypatch.setattr(time, "time", lambda: now_s)
    courier = Courier(tmp_path / "spool.db", 1e6, calls.append, batch_s=3)
    for second in range(9):
        episodes = [fight(NOON)] * (second == 7)
        now_s = NOON + second
        courier.take(seconds(now_s, 1, episodes=episodes), State.READY)
        now_s += 0.9
        courier.carry_live()
    assert [len(call.frames) for call in calls] == [3, 3, 2]
    with courier.running():
        pass
    assert [f.start_s - NOON for call in calls for f in call.frames] == list(range(9))


@pytest.mark.parametrize("batch_s", [0, 4, float("nan")])
def test_a_batch_that_would_break_the_latency_objective_is_refused(tmp_path, batch_s):
    with pytest.raises(PenwatchError, match="batch_s must be from 1 to 3"):
        Courier(tmp_path / "spool.db", 1e6, print, batch_s)
