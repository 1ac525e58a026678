import hashlib
import sqlite3
import uuid
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import create_engine

from penwatch.activity import LYING
from penwatch.errors import PenwatchError
from penwatch.storage.store import Store
from penwatch.storage.tables import metadata
from penwatch.v1.common_pb2 import Disturbance, Episode, Run
from penwatch.v1.welfare_pb2 import GetReportRequest, RecordRequest
from penwatch.welfare.retention import Limits, Retention
from penwatch.welfare.service import WelfareService
from support import frame_of


def request(seconds, run="run", camera="camera", episodes=()):
    frames = [
        frame_of(second + half, (100, 100), LYING, fps=2, ids=[1], moved_px=np.ones(1)).to_message()
        for second in seconds
        for half in (0, 0.5)
    ]
    return RecordRequest(
        run=Run(id=run, camera_id=camera, width=640, height=480), frames=frames, episodes=episodes
    )


def report(welfare, camera="camera"):
    return welfare.get_report(GetReportRequest(camera_id=camera, end_s=300)).report


@given(
    st.lists(st.tuples(st.integers(0, 200), st.integers(1, 70), st.sampled_from("ab")), max_size=6)
)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_each_second_counts_once_in_any_order_and_from_any_run(store, spans):
    welfare, covered, camera = WelfareService(store), set(), uuid.uuid4().hex
    for start, length, run in spans:
        seconds = range(start, start + length)
        assert welfare.record(request(seconds, run, camera)).repeated_seconds == len(
            covered & set(seconds)
        )
        covered |= set(seconds)
    result = report(welfare, camera)
    assert (
        result.observed_s == result.budget.lying_s == sum(result.heat_map.animal_s) == len(covered)
    )
    assert sum(animal.distance_px for animal in result.animals) == 2 * len(covered)
    assert {second for second, count in enumerate(result.timeline.lying) if count} == covered


def test_racing_copies_of_a_request_count_once(store):
    welfare = WelfareService(store)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(welfare.record, [request(range(90))] * 8))
    assert report(welfare).budget.lying_s == 90


def test_cameras_are_kept_apart(welfare):
    welfare.record(request(range(10), camera="'; DROP TABLE pen_minutes; --"))
    welfare.record(request(range(30)))
    assert report(welfare, "'; DROP TABLE pen_minutes; --").observed_s == 10


def test_an_episode_only_grows_and_is_there_after_a_restart(open_store):
    def episode(end_s):
        return Episode(
            id="../x", start_s=2, end_s=end_s, box=[1, 2, 3, 4], snapshot=b"at %d" % end_s
        )

    with open_store() as store:
        for run, end_s in (("run", 5), ("run", 9), ("run", 5), ("other run", 12)):
            WelfareService(store).record(request([], run, episodes=[episode(end_s)]))
    with open_store() as store:
        assert list(report(WelfareService(store)).episodes) == [episode(9)]


def test_disturbed_seconds_join_up_and_count_once(welfare):
    for seconds in ([58, 59], [59, 60, 63], [200]):
        each = [Disturbance(start_s=s, end_s=s + 1, cause="CAUSE_FLOCK_RUNNING") for s in seconds]
        welfare.record(RecordRequest(run=request([]).run, disturbances=each))
    assert [(d.start_s, d.end_s) for d in report(welfare).disturbances] == [(58, 64), (200, 201)]


def test_a_refused_request_stores_nothing(welfare):
    with pytest.raises(PenwatchError, match="box of four"):
        welfare.record(request(range(10), episodes=[Episode(id="a")]))
    assert report(welfare).observed_s == 0


def test_the_migrations_build_the_schema_that_the_code_uses(store):
    with store.database.transaction(writing=True) as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "penwatch.storage:migrations")
        stamped = MigrationContext.configure(connection).get_current_revision()
        metadata.drop_all(connection)
        command.stamp(config, "base")
        command.upgrade(config, "head")
        assert MigrationContext.configure(connection).get_current_revision() == stamped
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@pytest.mark.parametrize("revision", ["0001", "0002", "0003"])
def test_a_released_database_opens_whole(tmp_path, revision):
    config, engine = Config(), create_engine(f"sqlite:///{tmp_path / 'penwatch.db'}")
    config.set_main_option("script_location", "penwatch.storage:migrations")
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        heat = zlib.compress(bytes(4 * 24 * 32))
        connection.exec_driver_sql(
            "INSERT INTO pen_minutes VALUES ('camera', 0, 3, 1, 2, 0, 0, 1.8, ?)", (heat,)
        )
        connection.exec_driver_sql(
            "INSERT INTO animal_minutes VALUES ('camera', 'run', 0, 1, 0, 3, 0, 0, 2, 0, 4, 0.04)"
        )
        connection.exec_driver_sql(
            "INSERT INTO episodes (camera_id, run_id, id, track_a, track_b, start_s, end_s, peak_s,"
            " confidence, x_min, y_min, x_max, y_max, seen_in_picture)"
            " VALUES ('camera', 'run', 'a', 1, 2, 0, 2, 1, 0.5, 0, 0, 9, 9, 1)"
        )
        command.upgrade(config, revision)
    engine.dispose()
    (tmp_path / "evidence").mkdir()
    name = hashlib.sha256(b'["camera", "run", "a"]').hexdigest()[:32]
    (tmp_path / "evidence" / f"{name}.jpg").write_bytes(b"the snapshot")
    with Store(tmp_path) as store:
        welfare = WelfareService(store)
        assert welfare.record(request([1, 2])).repeated_seconds == 1
        Retention(store, Limits(1, 1, 1, 1)).prune()
        (animal,) = report(welfare).animals
        assert report(welfare).episodes[0].snapshot == b"the snapshot"
    assert (animal.budget.lying_s, animal.budget.unknown_s, animal.distance_px) == (3, 0, 6)
    assert (animal.fights, animal.fights_given, animal.fights_received) == (1, 0, 0)


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    Store(tmp_path).database.close()
    with closing(sqlite3.connect(tmp_path / "penwatch.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(PenwatchError, match="newer Penwatch"):
        Store(tmp_path)
