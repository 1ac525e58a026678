"""Simulated cameras for `serve --demo`. They push pictures, and tell the services nothing else."""

import itertools
import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial

from penwatch.caller import Caller
from penwatch.errors import NotFoundError
from penwatch.jobs import repeating
from penwatch.runtime.contract import methods
from penwatch.runtime.switchboard import Switchboard
from penwatch.simulator.kinds import Light
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.v1 import registry_pb2 as api
from penwatch.v1.access_pb2 import ROLE_ADMIN
from penwatch.v1.capture_pb2 import PushFramesRequest
from penwatch.v1.common_pb2 import FEEDING_TIMED, Pen
from penwatch.v1.tokens_pb2 import Token
from penwatch.video.pictures import encode_jpeg

FARM, FPS, LOOP_S = "demo", 5, 900
# They begin in the past with a feeding, so that there is soon enough for a score. While they
# are behind they give one picture a second, except of the lambs' first fight.
FIRST_S, FIGHT_OVER_S, HEAD_START_S, BEHIND_S = 23, 37, 280, 8
PENS = {
    "lambs": (
        "Lambs (simulated)",
        Scenario(seed=3, seconds=LOOP_S, first_feeding_s=15, visits_per_hour=0),
    ),
    "ewes": (
        "Ewes at night (simulated)",
        Scenario(
            seed=7,
            seconds=LOOP_S,
            animals=6,
            lame=0,
            light=Light.INFRARED,
            first_feeding_s=15,
            fights_per_hour=0,
        ),
    ),
}
_DEMO = Caller(Token(name="demo", role=ROLE_ADMIN, farm_ids=[FARM]))


@contextmanager
def demo_cameras(board: Switchboard) -> Iterator[None]:
    try:
        board.call(api.GetFarmRequest(farm_id=FARM))
    except NotFoundError:
        request = api.ApplyRequest(
            farms=[api.Farm(id=FARM, name="Demo farm (simulated)", time_zone="UTC")]
        )
        for key, (name, scenario) in PENS.items():
            request.pens.append(
                Pen(
                    id=f"{FARM}/{key}",
                    name=name,
                    head_count=scenario.animals,
                    feeding=FEEDING_TIMED,
                )
            )
            request.cameras.add(id=f"{FARM}/{key}/simulated", name="Simulated camera")
        board.handlers[methods()[api.ApplyRequest]](request, _DEMO)
    stop, start_s = threading.Event(), math.floor(time.time() - HEAD_START_S)
    with ExitStack() as stack:
        for key, (_, scenario) in PENS.items():
            stack.enter_context(
                repeating(
                    partial(_push, board, f"{FARM}/{key}/simulated", scenario, start_s, stop), 5
                )
            )
        stack.callback(stop.set)
        yield


@cache
def _renderer(scenario: Scenario) -> Renderer:
    return Renderer(live(scenario))


def _push(
    board: Switchboard, camera_id: str, scenario: Scenario, start_s: float, stop: threading.Event
) -> None:
    def frames() -> Iterator[PushFramesRequest]:
        first_s = max(time.time() - start_s - HEAD_START_S - 60, FIRST_S)
        sparse_from_s = FIGHT_OVER_S if scenario.fights_per_hour else 0
        for number in itertools.count(round(FPS * first_s)):
            behind_s = time.time() - start_s - number / FPS
            if number % FPS and number / FPS > sparse_from_s and behind_s > BEHIND_S:
                continue
            jpeg = encode_jpeg(_renderer(scenario).shot(number / FPS % LOOP_S).pixels)
            if stop.wait(max(start_s + number / FPS - time.time(), 0)):
                return
            yield PushFramesRequest(camera_id=camera_id, time_s=start_s + number / FPS, jpeg=jpeg)

    _renderer(scenario)
    with suppress(NotFoundError, StopIteration):
        for _ in board.handlers[methods()[PushFramesRequest]](frames(), _DEMO):
            pass
