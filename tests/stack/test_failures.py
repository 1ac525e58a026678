"""Things break in mid-stream, and what is stored stays right."""

import resource
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from penwatch.client import Client
from penwatch.errors import PenwatchError
from penwatch.pipeline.spool import Spool, State
from penwatch.v1.evidence_pb2 import EVIDENCE_STATE_READY
from penwatch.v1.leases_pb2 import ListReplicasRequest
from penwatch.v1.registry_pb2 import DeletePenRequest
from serving import (
    ADMIN,
    QUARREL,
    Serve,
    add_camera,
    eventually,
    jpegs,
    minutes_ago,
    mjpeg_camera,
    new_token,
    observed_s,
    timed,
)
from stack.servers import Uplink
from yard import seconds

pytestmark = pytest.mark.stack
LONGER = replace(QUARREL, seconds=75)


class Farm:
    """An ingest replica behind an uplink, with a token for its farm alone."""

    def __init__(self, cluster, name, *options):
        self.admin, self.name, self.camera = cluster.client, name, f"{name}/pen/camera"
        self.pen = add_camera(self.admin, self.camera, site=name)
        self._links = [Uplink(service.address) for service in (cluster.welfare, cluster.front)]
        self.token, (welfare, registry) = new_token(self.admin, "ingest", name).secret, self._links
        self.ingest = cluster.ingest(
            "--site",
            name,
            *options,
            welfare=welfare.address,
            registry=registry.address,
            token=self.token,
        )

    def cut(self, is_cut=True):
        for link in self._links:
            link.is_cut = is_cut

    def push(self, frames, camera=None):
        with Client(self.ingest.address, self.token) as client:
            return list(client.push_frames(camera or self.camera, frames))[-1]

    def replica(self):
        (found,) = [
            each
            for each in self.admin.call(ListReplicasRequest()).replicas
            if each.site == self.name
        ]
        return found

    def drained(self):
        asked_s = time.time()
        return eventually(
            lambda: (now := self.replica()).seen_s > asked_s and not now.spool_age_s > 0.01 and now,
            180,
        )

    def close(self):
        for link in self._links:
            link.close()


def stored(client, pen, start_s):
    """Everything but the names that are made up for a run."""
    report, evidence = client.report(pen, start_s, start_s + 120), list(client.evidence(pen))
    assert {each.state for each in evidence} == {EVIDENCE_STATE_READY}
    totals = [report.observed_s, *report.heat_map.animal_s]
    for animal in report.animals:
        totals += [
            animal.track_id,
            animal.distance_px,
            *(value for _, value in animal.budget.ListFields()),
        ]
    files = sorted((each.kind, each.time_s, client.download(each.id)) for each in evidence)
    return (
        pytest.approx(totals, rel=1e-5),
        [a.timeline for a in report.animals],
        list(report.episodes),
        files,
    )


def test_killing_each_service_and_cutting_the_uplink_changes_nothing_that_is_stored(
    cluster, postgres
):
    start_s, admin = minutes_ago(5), cluster.client
    frames = timed(start_s, jpegs(LONGER))
    with closing(Farm(cluster, "storm")) as farm, farm.ingest, ThreadPoolExecutor(1) as pool:
        calm = add_camera(admin, "storm/calm/camera", site="storm")
        assert farm.push(frames, "storm/calm/camera") == start_s + 75
        farm.drained()
        expected, safe_s = stored(admin, calm, start_s), [start_s]
        assert expected[2]
        assert len(expected[3]) >= 3
        # Each breaks while a part of the fight, or of its evidence, is on its way.
        troubles = {
            11: (cluster.tracking.kill, cluster.tracking.start),
            16: (cluster.sequence.kill, cluster.sequence.start),
            20: (cluster.welfare.kill, cluster.welfare.start),
            27: (postgres.kill, postgres.start),
            50: (farm.cut, lambda: (time.sleep(3), farm.cut(False))),
        }

        def disturbed():
            mending = pool.submit(int)
            for number, frame in enumerate(frames):
                if number % 5 == 0 and (trouble := troubles.get(number // 5)):
                    mending.result()
                    eventually(lambda number=number: safe_s[-1] >= start_s + number // 5 - 2)
                    trouble[0]()
                    mending = pool.submit(lambda mend=trouble[1]: (time.sleep(1), mend()))
                yield frame
            mending.result()

        with Client(farm.ingest.address, farm.token) as client:
            for reached_s in client.push_frames(farm.camera, disturbed()):
                safe_s.append(reached_s)
        replica = farm.drained()
        totals, *rest = stored(admin, farm.pen, start_s)
        assert (totals.expected, *rest) == expected
        assert (replica.lost_seconds, replica.set_aside_seconds) == (0, 0)
        assert len(list(admin.alerts(farm.pen))) == len(list(admin.alerts(calm))) == 1


def test_ingest_restarted_during_a_cut_boots_from_its_cache_and_loses_nothing(cluster):
    start_s, admin = minutes_ago(5), cluster.client
    frames = timed(start_s)
    with (
        closing(Farm(cluster, "cut")) as farm,
        farm.ingest,
        mjpeg_camera(jpegs()) as (url, streams),
    ):
        dialled = add_camera(admin, "cut/dialled/camera", site="cut", url=f"{url}/video")
        farm.push(frames[:10])
        eventually(lambda: streams)
        farm.drained()
        farm.cut()
        assert farm.push(frames[10:175]) == start_s + 35
        farm.ingest.kill()
        farm.ingest.start()
        eventually(lambda: len(streams) == 2)
        booted_s, before_s = time.time(), observed_s(admin, dialled, start_s)
        assert farm.push(frames[175:]) == start_s + 40
        assert observed_s(admin, farm.pen, start_s) == pytest.approx(2)
        time.sleep(max(booted_s + 6 - time.time(), 0))
        farm.cut(False)
        eventually(lambda: observed_s(admin, farm.pen, start_s) == pytest.approx(40))
        eventually(
            lambda: observed_s(admin, dialled, start_s) - before_s > time.time() - booted_s - 3
        )
        (episode,) = admin.episodes(farm.pen)
        eventually(
            lambda: (
                next(admin.episodes(farm.pen)).clip.state
                == episode.snapshot.state
                == EVIDENCE_STATE_READY
            )
        )


def test_a_days_backlog_drains_without_holding_up_live_data(cluster, monkeypatch):
    admin, start_s = cluster.client, minutes_ago(1500)
    with closing(Farm(cluster, "backlog")) as farm:
        (farm.ingest.data / "ingest").mkdir(parents=True)
        with (
            closing(Spool(farm.ingest.data / "ingest/spool.db", 1e9)) as spool,
            monkeypatch.context() as patch,
        ):
            for second in range(86_400):
                patch.setattr(time, "time", lambda second=second: start_s + second)
                spool.put(seconds(start_s + second, 1, camera=farm.camera), State.READY)
        with farm.ingest:
            live_s = minutes_ago(1)
            farm.push(timed(live_s)[:25])
            eventually(lambda: observed_s(admin, farm.pen, live_s) == pytest.approx(5))
            assert 0 < observed_s(admin, farm.pen, start_s, start_s + 86_400) < 60_000
            farm.drained()
    assert observed_s(admin, farm.pen, start_s, start_s + 86_400) == 86_400
    admin.call(DeletePenRequest(pen_id=farm.pen, with_history=True))


def test_a_full_spool_gives_up_clips_first_and_counts_what_it_lost(cluster):
    start_s, admin = minutes_ago(5), cluster.client
    frames = timed(start_s)
    with closing(Farm(cluster, "full", "--spool-mb", 0.4)) as farm, farm.ingest:
        farm.push(frames[:5])
        farm.drained()
        farm.cut()
        farm.push(frames[5:])
        farm.cut(False)
        replica = farm.drained()
    assert replica.lost_evidence >= 1
    assert 0 < replica.lost_seconds < 30
    assert observed_s(admin, farm.pen, start_s) + replica.lost_seconds == pytest.approx(40)


def fill_the_disk(server, is_full=True):
    """No file of that process can grow."""
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0 if is_full else -1, -1))


def test_a_full_disk_at_the_farm_costs_only_the_clip(cluster):
    start_s, admin = minutes_ago(5), cluster.client
    frames = timed(start_s)
    with closing(Farm(cluster, "disk")) as farm, farm.ingest:
        farm.push(frames[:5])
        farm.drained()
        fill_the_disk(farm.ingest)
        farm.push(frames[5:175])
        farm.drained()
        fill_the_disk(farm.ingest, False)
        farm.push(frames[175:])
        farm.drained()
    (episode,) = admin.episodes(farm.pen)
    assert observed_s(admin, farm.pen, start_s) == pytest.approx(40)
    assert (episode.snapshot.state, episode.clip.reason) == (
        EVIDENCE_STATE_READY,
        "the clip could not be written at ingest",
    )


def test_a_full_disk_under_the_database_corrupts_nothing(tmp_path):
    start_s = minutes_ago(5)
    with Serve(folder=tmp_path) as server, Client(server.address, ADMIN) as client:
        pen = add_camera(client, "one/pen/camera")
        list(client.push_frames("one/pen/camera", timed(start_s)[:10]))
        fill_the_disk(server)
        list(client.push_frames("one/pen/camera", timed(start_s)[10:40]))
        assert observed_s(client, pen, start_s) < 2.1
        fill_the_disk(server, False)
        eventually(lambda: observed_s(client, pen, start_s) == pytest.approx(8))


@pytest.mark.parametrize("error_s", [7200, -400 * 86_400])
def test_a_wrong_farm_clock_is_measured_and_put_right(cluster, error_s):
    admin, since_s, name = cluster.client, minutes_ago(1), f"clock{error_s}"
    with closing(Farm(cluster, name)) as farm, farm.ingest, mjpeg_camera(jpegs()) as (url, streams):
        pen = add_camera(admin, f"{name}/dialled/camera", site=name, url=f"{url}/video")
        eventually(lambda: observed_s(admin, pen, since_s) > 1)
        farm.cut()
        farm.ingest.kill()
        farm.ingest.start(clock_error_s=error_s)
        eventually(lambda: len(streams) == 2)
        booted_s, before_s = time.time(), observed_s(admin, pen, since_s)
        time.sleep(7)
        farm.cut(False)
        eventually(
            lambda: observed_s(admin, pen, since_s) - before_s > max(time.time() - booted_s - 5, 7)
        )
        eventually(lambda: farm.replica().clock_skew_s == pytest.approx(error_s, abs=1))
        assert observed_s(admin, pen, since_s, time.time() + 3 * 3600) == pytest.approx(
            observed_s(admin, pen, since_s), abs=1
        )
        with pytest.raises(PenwatchError, match="future"):
            farm.push(timed(time.time() + 7200)[:5])
        assert (farm.replica().lost_seconds, farm.replica().set_aside_seconds) == (0, 0)
