import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from penwatch.simulator.detections import simulated_detections
from penwatch.simulator.life import live
from penwatch.simulator.scenario import Scenario
from penwatch.storage.packing import pack_animals, unpack_animals
from penwatch.storage.rows import ANIMAL_MINUTE
from penwatch.tracking.settings import Settings
from penwatch.trials.truth import track_all
from yard import NOON, PEN, seconds

VALUES = {"i": st.integers(0, 2**60 - 1), "f": st.floats(0, 1e12), "O": st.text(max_size=5)}
ROW = st.tuples(*(VALUES[ANIMAL_MINUTE[name].kind] for name in ANIMAL_MINUTE.names[1:]))


@given(st.lists(st.lists(ROW, max_size=3), max_size=3))
def test_packed_minutes_come_back_to_the_bit(minutes):
    rows = [[(minute, *row) for row in each] for minute, each in enumerate(minutes)]
    blobs = [pack_animals(np.array(each, ANIMAL_MINUTE)) for each in rows]
    assert unpack_animals(range(len(rows)), blobs).tolist() == sum(rows, [])


def test_a_busy_day_of_fifty_animals_would_take_under_ten_megabytes(yard):
    request = seconds(NOON - 60, 0)
    for frame in track_all(
        simulated_detections(live(Scenario(seconds=60, animals=50, first_feeding_s=20)), 5),
        Settings.load(),
    ):
        message = request.frames.add()
        message.CopyFrom(frame.to_message())
        message.time_s, message.start_s, message.end_s = (
            NOON - 60 + s for s in (frame.time_s, frame.start_s, frame.end_s)
        )
    assert yard.stock()(request).new_seconds == 60
    with yard.store.reading() as db:
        assert 1e6 < 1440 * db.history(PEN).size_bytes(0, NOON) < 1e7
