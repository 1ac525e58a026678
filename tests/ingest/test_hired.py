"""Cameras in a helper process do all that the others do."""

import os
import signal
import time
from pathlib import Path
from queue import SimpleQueue

import pytest

from penwatch.helper import Helper
from penwatch.inference.source import ModelSource
from penwatch.ingest import fleet
from penwatch.ingest.crew import Orders
from penwatch.ingest.hired import HiredCrew
from penwatch.ingest.stopwatch import Stopwatch
from penwatch.ingest.timekeeping import Era, corrected
from penwatch.pipeline.spool import State
from penwatch.v1.common_pb2 import Pen
from penwatch.v1.leases_pb2 import Assignment
from penwatch.v1.registry_pb2 import CAMERA_STATE_LIVE, Camera, DeletePenRequest
from penwatch.v1.welfare_pb2 import RecordRequest
from serving import add_camera, eventually, jpegs, mjpeg_camera, node, observed_s
from yard import loopback_only

CAMERA = "hill/top/camera"


def outposts():
    lists = Path("/proc/self/task").glob("*/children")
    children = [int(pid) for each in lists for pid in each.read_text().split()]
    return [pid for pid in children if b"outpost" in Path(f"/proc/{pid}/cmdline").read_bytes()]


@pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="finds processes through /proc")
def test_cameras_beyond_one_crew_go_to_a_helper_which_is_replaced_when_it_dies(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(fleet, "CAMERAS_PER_CREW", 1)
    monkeypatch.setattr(fleet, "PARALLEL_CALLS", 2)
    with mjpeg_camera(jpegs()[:20]) as (url, streams), node(tmp_path) as (_, client):

        def watched(name, since_s):
            return observed_s(client, f"hill/{name}", since_s) > 2

        began_s = time.time()
        add_camera(client, "hill/near/camera", url=f"{url}/video-near")
        eventually(lambda: streams)
        assert not outposts()
        add_camera(client, far := "hill/far/camera", url=f"{url}/video-far")
        eventually(lambda: watched("far", began_s) and client.camera(far).status.frames_analysed)
        assert client.camera(far).status.state == CAMERA_STATE_LIVE
        assert eventually(lambda: client.picture(far).frame.track_ids)

        (first,) = outposts()
        os.kill(first, signal.SIGKILL)
        killed_s = time.time()
        eventually(lambda: next(client.watch_tracks("hill/far")).frame.time_s > killed_s + 1)
        assert sorted(streams) == ["/video-far", "/video-far", "/video-near"]

        # The helper has room again, so a third camera needs no other.
        client.call(DeletePenRequest(pen_id="hill/far", with_history=True))
        add_camera(client, "hill/next/camera", url=f"{url}/video-next")
        eventually(lambda: watched("next", began_s))
        assert len(outposts()) == 1
    assert not outposts()


def test_what_a_helper_sends_keeps_its_era_and_its_last_seconds_come_at_the_end():
    def hire():
        helper = Helper("penwatch.pipeline.outpost:outpost")
        helper.begin(ModelSource(), loopback_only())
        return helper

    def next_from(era, kind):
        while (item := sent.get(timeout=60))[0] is not era or not isinstance(item[1], kind):
            pass
        return item[1]

    sent, stopwatch = SimpleQueue(), Stopwatch()
    wrong = Era(1e9 - time.monotonic(), State.UNCONFIRMED)
    with mjpeg_camera(jpegs()[:20]) as (url, streams):
        camera = Camera(id=CAMERA, url=f"{url}/video")
        pen = Pen(id="hill/top", setups=[{"pen": {"head_count": 6}}])
        dialled = {CAMERA: Assignment(camera=camera, pen=pen)}
        crew = HiredCrew(hire, lambda *item: sent.put(item), stopwatch)
        try:
            crew.obey(Orders(wrong, dialled))
            assert next_from(wrong, RecordRequest).frames[0].time_s < 1e9 + 100
            crew.obey(Orders(right := corrected(wrong, 5000, 0), dialled))
            for _ in range(2):
                assert next_from(right, RecordRequest).frames[0].time_s > 1e9 + 5000
            assert len(streams) == 2

            crew.obey(Orders(right, dialled, wanted_clips={"asked.mp4": CAMERA}))
            asked = next_from(None, object)
            assert (asked.evidence_id, asked.clip[4:8]) == ("asked.mp4", b"ftyp")
            assert crew.report().replica.measures.sightings[CAMERA].animals
            assert sum(stopwatch.measures().timings["detect"].counts) >= 3
        finally:
            crew.stop()
            stopped_s, before = time.monotonic(), sent.qsize()
            crew.join(time.monotonic() + 30)
    records = [sent.get()[1] for _ in range(sent.qsize())][before:]
    ends_s = [f.end_s for each in records if isinstance(each, RecordRequest) for f in each.frames]
    assert max(ends_s) > stopped_s + right.offset_s - 1
