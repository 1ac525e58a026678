"""A Triton replica replaced as Kubernetes does it: the new one starts before the old one stops."""

import time
from contextlib import ExitStack

import numpy as np
import pytest
from tritonclient.grpc import InferenceServerClient

from penwatch.errors import ModelChangedError, UnavailableError
from penwatch.inference import triton as client_side
from penwatch.inference.source import ModelSource
from penwatch.inference.targets import write_for_target
from penwatch.inference.triton_config import Target
from penwatch.storage.store import Store
from penwatch.v1.registry_pb2 import CAMERA_STATE_LIVE
from repositories import add_version
from serving import add_camera, eventually, free_port, jpegs, mjpeg_camera, node
from stack.triton_server import triton_server

pytestmark = pytest.mark.stack
PICTURE = np.random.default_rng(0).integers(0, 256, (1, 64, 64, 3), np.uint8)
WARM_UP_CALLS = 1


class Replicas(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder, self._ports = folder, (free_port(), free_port())
        self._running = [self.enter_context(ExitStack()) for _ in self._ports]
        self.address = "grpc://ipv4:" + ",".join(f"127.0.0.1:{port}" for port in self._ports)

    def start(self, place, *versions):
        folder = self._folder / f"{place}-{'-'.join(map(str, versions))}"
        add_version(folder / "own", 1, "aggression_lstm")
        for number in versions:
            add_version(folder / "own", number, gain=1 - number / 100)
        write_for_target(folder / "own", folder / "cpu", Target("cpu", 1, ""), print)
        self._running[place].enter_context(
            triton_server(folder, self._ports[place], folder / "cpu")
        )

    def stop(self, place):
        self._running[place].close()

    def calls(self, place, version):
        with InferenceServerClient(f"127.0.0.1:{self._ports[place]}") as client:
            return (
                client.get_inference_statistics("ghost_yolo", str(version))
                .model_stats[0]
                .inference_count
            )


@pytest.fixture
def replicas(tmp_path, monkeypatch):
    monkeypatch.setattr(client_side, "LOOK_EVERY_S", 0.2)
    with Replicas(tmp_path) as running:
        yield running


def test_a_roll_moves_a_camera_once_and_leaves_a_pinned_one_alone(replicas, tmp_path, monkeypatch):
    # A busy machine may delay frames, but only the roll could then lose any.
    monkeypatch.setattr("penwatch.ingest.camera.QUEUED_S", 1000)
    replicas.start(0, 1)
    with (
        mjpeg_camera(jpegs()[:20]) as (url, _),
        node(tmp_path / "data", triton=replicas.address) as (_, client),
    ):

        def latest(pen):
            shown = next(client.watch_tracks(pen))
            return shown.run.id, shown.run.models[0].version, shown.frame.time_s

        pinned = add_camera(client, "hill/pinned/north", url=f"{url}/video", model_version=1)
        following = add_camera(client, "hill/following/north", url=f"{url}/video")
        before = {pen: latest(pen) for pen in (pinned, following)}

        start_s = int(time.time())
        replicas.start(1, 1, 2)
        eventually(lambda: replicas.calls(1, 1) >= 10)
        assert replicas.calls(1, 2) == WARM_UP_CALLS
        assert latest(following)[:2] == before[following][:2]

        replicas.stop(0)
        eventually(lambda: replicas.calls(1, 2) >= 5 and latest(following)[1] == 2)
        run, end_s = latest(following)[0], int(time.time())
        for pen in before:
            eventually(lambda pen=pen: latest(pen)[2] > end_s + 1)
            assert client.camera(f"{pen}/north").status.state == CAMERA_STATE_LIVE
        assert latest(following)[:2] == (run, 2)
        assert latest(pinned)[:2] == (before[pinned][0], 1)

    with Store(tmp_path / "data") as store, store.reading() as db:
        for pen in before:
            for second in range(start_s, end_s):
                assert db.history(pen).covered_bits(second // 60) >> second % 60 & 1, (pen, second)


def test_a_withdrawn_version_is_used_while_any_replica_has_it_and_then_refused(replicas):
    replicas.start(0, 1, 2)
    shelf = ModelSource(triton=replicas.address).shelf()
    following, pinned = shelf("ghost_yolo"), shelf("ghost_yolo", 2)
    second, first = (m.infer(PICTURE)["animals"] for m in (following, shelf("ghost_yolo", 1)))
    assert not np.array_equal(first, second)

    replicas.start(1, 1)
    eventually(lambda: shelf("ghost_yolo").manifest.version == 1)
    for model in [following, pinned] * 3:
        assert np.array_equal(model.infer(PICTURE)["animals"], second)

    replicas.stop(0)
    with pytest.raises(ModelChangedError):
        following.infer(PICTURE)
    for use in (lambda: pinned.infer(PICTURE), lambda: shelf("ghost_yolo", 2)):
        with pytest.raises(
            UnavailableError, match="serves version 1 of ghost_yolo, not 2"
        ) as raised:
            use()
        assert raised.type is UnavailableError
    assert np.array_equal(shelf("ghost_yolo").infer(PICTURE)["animals"], first)
