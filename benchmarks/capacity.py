"""What a camera costs each service on PostgreSQL, and the sizing table: python capacity.py

Two ramps run until the system falls behind. The first adds live RTSP cameras. The second goes on
where one machine could not decode them: it replays one camera's results as those of hundreds, to
welfare and the registry. It needs Linux, `ss`, and the servers that `make test-stack` installs.
"""

import argparse
import os
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import psycopg
from tritonclient.grpc import InferenceServerClient

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from sizing import CENTRE, FARM, Costs, Step, ramp_table
from usage import Meter

from penwatch.client import Client
from penwatch.helper import Helper
from penwatch.inference.model import DETECTOR
from penwatch.inference.source import ModelSource
from penwatch.ingest.fleet import BEAT_S
from penwatch.pipeline import EMBEDDED_STAGES
from penwatch.pipeline.analysis import analyze_here
from penwatch.pipeline.courier import LONGEST_BATCH_S
from penwatch.simulator.scenario import Scenario
from penwatch.v1.common_pb2 import Pen, Run
from penwatch.v1.ingest_pb2 import AnalyzeOptions
from penwatch.v1.leases_pb2 import HeartbeatRequest, Replica
from penwatch.v1.registry_pb2 import ApplyRequest, Camera, CameraStatus, Farm
from penwatch.v1.welfare_pb2 import RecordRequest
from penwatch.video.recording import Segment
from serving import ADMIN, Serve, eventually, free_port, minutes_ago, new_token, pictures
from stack.servers import Mediamtx, Postgres
from stack.triton_server import triton_server
from support import encode, penwatch

# A step is as long as the video, so that every step sees the same pictures.
STEP_S, SETTLE_S, CAMERAS_A_FARM, SENDERS = 10, 3, 8, 16
# After its first step, a ramp takes these shares of what the CPU time so far says would fit.
SHARES = (0.5, 0.7, 0.85, 1.0, 1.3)
CORES, PASSWORD = len(os.sched_getaffinity(0)), "viewer"


def film(path: Path, size: tuple[int, int], fps: int, animals: int) -> Path:
    """Forwards and then backwards, so that no animal jumps when it starts again."""
    scenario = Scenario(seconds=STEP_S / 2, size=size, fps=fps, animals=animals, fights_per_hour=0)
    frames = pictures(scenario, fps) + pictures(scenario, fps)[::-1]
    return encode(path, frames, np.arange(len(frames)) / fps, fps=fps)


def camera_id(number: int) -> str:
    return f"farm{number // CAMERAS_A_FARM}/pen{number}/camera"


def port_of(address: str) -> int:
    return int(address.rpartition(":")[2])


class System:
    """Each service as a process of its own."""

    def __init__(self, stack: ExitStack, folder: Path, video: Path, animals: int) -> None:
        def place(name: str) -> Path:
            (folder / name).mkdir()
            return folder / name

        def launch(*arguments: str) -> Serve:
            service = Serve(*arguments, folder=folder).launch()
            stack.callback(service.kill)
            return service

        self._animals, postgres = animals, stack.enter_context(Postgres(place("postgres")))
        rtsp = stack.enter_context(Mediamtx(place("rtsp"), PASSWORD))
        stack.enter_context(rtsp.publishing("pen", video))
        self.camera_url = f"rtsp://viewer:{PASSWORD}@127.0.0.1:{rtsp.port}/pen"
        url, triton = postgres.new(), f"127.0.0.1:{free_port()}"
        storage = ["--database", url, "--evidence", place("evidence").as_uri()]
        self.services = {
            "tracking": launch("tracking"),
            "sequence": launch("sequence", "--triton", triton),
            "welfare": launch("welfare", *storage),
            "registry": launch("registry", *storage),
        }
        peers = [f"--{name}={service.address}" for name, service in self.services.items()]
        penwatch("export", "--target", "cpu", "--instances", CORES, "--out", folder / "models")
        stack.enter_context(triton_server(folder, port_of(triton), folder / "models"))
        self.services["ingest"] = launch("ingest", "--triton", triton, *peers)
        ports = {name: port_of(service.ready().address) for name, service in self.services.items()}
        ports |= {"Triton": port_of(triton), "PostgreSQL": postgres.port, "camera": rtsp.port}
        self.database = stack.enter_context(psycopg.connect(url, autocommit=True))
        self.admin = stack.enter_context(Client(self.services["registry"].address, ADMIN))
        self._triton = stack.enter_context(InferenceServerClient(triton))
        self.meter = Meter(ports, self.database)

    def register(self, numbers: range, url: str = "") -> None:
        """A camera with no `url` is at its farm's own site, where no ingest runs."""
        request = ApplyRequest()
        for camera in map(camera_id, numbers):
            farm, pen = camera.partition("/")[0], camera.rpartition("/")[0]
            if not request.farms or request.farms[-1].id != farm:
                request.farms.append(Farm(id=farm, time_zone="UTC"))
            request.pens.append(Pen(id=pen, head_count=self._animals))
            request.cameras.append(Camera(id=camera, url=url, site="" if url else farm))
        if numbers:
            self.admin.call(request)

    def column(self, query: str, *values: object) -> list:
        return [row[0] for row in self.database.execute(query, values)]

    def statuses(self) -> list[CameraStatus]:
        return [CameraStatus.FromString(each) for each in self.column("SELECT status FROM cameras")]

    def looks(self) -> int:
        return self._triton.get_inference_statistics(DETECTOR).model_stats[0].inference_count

    def lag_s(self, numbers: range, batch_s: int = 1) -> float:
        pens = [camera_id(number).rpartition("/")[0] for number in numbers]
        oldest_s = min(self.column("SELECT latest_s FROM pen_states WHERE pen_id = ANY(%s)", pens))
        return max(time.time() - oldest_s - batch_s, 0)


def ramp(step_with, first: int, servers: tuple[str, ...]) -> list[Step]:
    steps = [step_with(first)]
    for share in SHARES:
        last = steps[-1]
        print(f"{last.cameras} cameras: {'held' if last.held else 'fell behind'}", file=sys.stderr)
        if not last.held:
            break
        fitting = last.cameras * CORES / sum(last.usage.cores[name] for name in servers)
        if (cameras := round(share * fitting)) > last.cameras:
            steps.append(step_with(cameras))
    return steps


def highest(steps: list[Step]) -> Step:
    return [steps[0], *(step for step in steps if step.held)][-1]


def live_step(system: System, cameras: int) -> Step:
    def counts() -> np.ndarray:
        fields = [(s.frames_analysed, s.frames_dropped) for s in system.statuses()]
        return np.array([*np.sum(fields, axis=0), system.looks() / cameras, time.monotonic()])

    system.register(range(len(system.statuses()), cameras), system.camera_url)
    eventually(lambda: all(status.frames_analysed for status in system.statuses()))
    time.sleep(SETTLE_S)
    before, usage = counts(), system.meter.over(STEP_S)
    analysed, dropped, looks, taken_s = counts() - before
    lag_s = system.lag_s(range(cameras))
    return Step(cameras, usage, lag_s, dropped / max(analysed + dropped, 1), looks / taken_s)


class Replay:
    """Farms that send what ingest sent: results when they are due, and a heartbeat."""

    def __init__(self, stack: ExitStack, system: System, video: Path, animals: int) -> None:
        self._system, self._seconds = system, defaultdict(list)
        options = AnalyzeOptions(pen=Pen(head_count=animals))
        helper = stack.enter_context(Helper(EMBEDDED_STAGES))
        for message in analyze_here(options, [Segment(video, video.name)], ModelSource(), helper):
            for frame in message.progress.frames:
                self._seconds[int(frame.start_s)].append(frame)
        self._run = Run(width=message.analysis.run.width, height=message.analysis.run.height)
        self._run.models.extend(message.analysis.models)
        self._replica = Replica.FromString(system.column("SELECT body FROM replicas")[0])
        self._status, token = system.statuses()[0], new_token(system.admin, "ingest").secret
        self._welfare, self._registry = (
            stack.enter_context(Client(system.services[name].address, token))
            for name in ("welfare", "registry")
        )
        self._first = CAMERAS_A_FARM * (len(system.statuses()) // CAMERAS_A_FARM + 1)
        self._registered, self._revisions = self._first, defaultdict(dict)

    def step(self, cameras: int, batch_s: int = 1) -> Step:
        numbers = range(self._first, self._first + cameras)
        self._system.register(range(self._registered, numbers.stop))
        self._registered = max(self._registered, numbers.stop)
        with self._sending(numbers, batch_s):
            time.sleep(SETTLE_S)
            usage = self._system.meter.over(STEP_S)
            return Step(cameras, usage, self._system.lag_s(numbers, batch_s))

    def minute_bytes(self) -> int:
        """Of one whole minute's row."""
        self._record(self._first, start_s := int(minutes_ago(60)), 60)
        query = "SELECT pg_column_size(m.*) FROM pen_minutes m WHERE minute = %s"
        return self._system.column(query, start_s // 60)[0]

    @contextmanager
    def _sending(self, everyone: range, batch_s: int):
        stop, began_s = threading.Event(), int(time.time())

        def send(numbers: range) -> None:
            for second in count(began_s):
                for number in numbers:
                    due_s = second + (number - self._first) / len(everyone)
                    if stop.wait(max(due_s - time.time(), 0)):
                        return
                    if (second + number) % batch_s == 0:
                        self._record(number, second - batch_s, batch_s)
                    if number % CAMERAS_A_FARM == 0 and second % BEAT_S == 0:
                        self._beat(number)

        shares = [everyone[place::SENDERS] for place in range(SENDERS)]
        with ThreadPoolExecutor(SENDERS) as pool:
            senders = pool.map(send, filter(None, shares))
            try:
                yield
            finally:
                stop.set()
            list(senders)

    def _record(self, number: int, start_s: int, seconds: int) -> None:
        request, camera = RecordRequest(run=self._run), camera_id(number)
        request.run.MergeFrom(Run(id=f"{number:032}", camera_id=camera))
        request.run.pen_id = camera.rpartition("/")[0]
        for second in range(start_s, start_s + seconds):
            shift_s = second - second % STEP_S
            for frame in self._seconds[second % STEP_S]:
                request.frames.append(frame)
                sent = request.frames[-1]
                sent.time_s, sent.start_s, sent.end_s = (
                    shift_s + time_s for time_s in (frame.time_s, frame.start_s, frame.end_s)
                )
        self._welfare.call(request)

    def _beat(self, first: int) -> None:
        request = HeartbeatRequest(replica=self._replica, revisions=self._revisions[first])
        request.replica.site = request.replica.name = camera_id(first).partition("/")[0]
        sightings = request.replica.measures.sightings
        sightings.clear()
        for camera in map(camera_id, range(first, first + CAMERAS_A_FARM)):
            sightings[camera].CopyFrom(self._replica.measures.sightings[camera_id(0)])
            status = request.statuses[camera]
            status.CopyFrom(self._status)
            status.last_frame_s = status.last_usable_s = time.time()
        for assignment in self._registry.call(request).assignments:
            self._revisions[first][assignment.camera.id] = assignment.revision


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="640x480", help="the cameras' WIDTHxHEIGHT")
    parser.add_argument("--fps", type=int, default=15, help="the cameras' frames a second")
    parser.add_argument("--animals", type=int, default=20, help="in each pen")
    parser.add_argument(
        "--gpu-fps", type=float, default=147, help="one GPU's frames a second, from gpu.py"
    )
    given = parser.parse_args()
    size = tuple(map(int, given.size.split("x")))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        video = film(folder / "pen.mp4", size, given.fps, given.animals)
        system = System(stack, folder, video, given.animals)
        time.sleep(SETTLE_S)
        idle = system.meter.over(STEP_S / 2)
        live = ramp(lambda cameras: live_step(system, cameras), 4, FARM + CENTRE)
        system.services["ingest"].kill()
        replay = Replay(stack, system, video, given.animals)
        replayed = ramp(replay.step, 4 * CAMERAS_A_FARM, CENTRE)
        batched = replay.step(highest(replayed).cameras, LONGEST_BATCH_S)
        minute_bytes = replay.minute_bytes()
        (version,) = system.column("SHOW server_version")
    print(
        f"Measured on {CORES} cores with PostgreSQL {version}. Each camera sends H.264 at"
        f" {size[0]}×{size[1]} and {given.fps} frames a second, of a simulated pen of"
        f" {given.animals} animals.\n\n{ramp_table(live, replayed, batched)}\n"
    )
    if not (live[0].held and replayed[0].held and batched.held):
        sys.exit("It fell behind too early to give costs. Run it on idle cores.")
    costs = Costs(idle, highest(live), highest(replayed), batched, minute_bytes)
    print(f"{costs.table()}\n\n{costs.sizing_table(given.gpu_fps)}")


if __name__ == "__main__":
    main()
