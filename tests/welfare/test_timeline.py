import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.storage.rows import ANIMAL_MINUTE, HEAT_GRID, PEN_MINUTE, WHOLE_MINUTE, Minutes
from penwatch.welfare.roster import Roster
from penwatch.welfare.timeline import timelines


@given(
    st.lists(st.integers(0, WHOLE_MINUTE), min_size=1, max_size=9),
    st.integers(0, 200),
    st.sampled_from([1, 299, 301, 2000, 18_100, 86_400]),
)
def test_each_step_shows_the_share_of_its_own_seconds_spent_lying(lying, start_s, length_s):
    pen, rows = np.zeros(len(lying), PEN_MINUTE), np.zeros(len(lying), ANIMAL_MINUTE)
    pen["minute"] = rows["minute"] = np.arange(len(lying))
    pen["covered_bits"], rows["lying_bits"], rows["run_id"] = WHOLE_MINUTE, lying, "run"
    minutes = Minutes(pen, rows, np.zeros(HEAT_GRID))
    timeline, (strip,) = timelines(minutes, Roster.of(rows), start_s, start_s + length_s)
    seconds, step_s = [bits >> s & 1 for bits in lying for s in range(60)], int(timeline.step_s)
    steps = [seconds[s : s + step_s] for s in range(start_s, start_s + length_s, step_s)]
    assert timeline.lying == pytest.approx([sum(step) / max(len(step), 1) for step in steps])
    assert strip == "".join("L" if any(step) else "." for step in steps)
