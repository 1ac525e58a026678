"""The central services on one store, with a clock that the test moves and no threads."""

from datetime import UTC, datetime
from functools import cache

import numpy as np

from penwatch.activity import STANDING
from penwatch.addresses import Reach
from penwatch.caller import Caller
from penwatch.registry.leases import LeaseService
from penwatch.registry.service import RegistryService
from penwatch.registry.tokens import TokenService
from penwatch.registry.webhooks import WebhookService
from penwatch.runtime.contract import methods
from penwatch.runtime.roles import Role
from penwatch.runtime.switchboard import Switchboard
from penwatch.sealing import Sealer
from penwatch.v1 import alerts_pb2, history_pb2, registry_pb2
from penwatch.v1.common_pb2 import Episode, Pen, Run
from penwatch.v1.welfare_pb2 import RecordRequest
from penwatch.video.pictures import encode_jpeg
from penwatch.welfare.alerts.rounds import Rounds
from penwatch.welfare.alerts.service import AlertService
from penwatch.welfare.checks import Checks
from penwatch.welfare.events import NOTICES
from penwatch.welfare.evidence_service import EvidenceService
from penwatch.welfare.exhibits import Exhibits
from penwatch.welfare.history_service import HistoryService
from penwatch.welfare.judging import Judge
from penwatch.welfare.links import Links
from penwatch.welfare.live_service import LiveService
from penwatch.welfare.service import WelfareService
from penwatch.welfare.tree import parse_tree
from support import frame_of

NOON = datetime(2027, 3, 20, 12, tzinfo=UTC).timestamp()
PEN, CAMERA = "hill/top", "hill/top/north"
JPEG = encode_jpeg(np.zeros((48, 64, 3), np.uint8))


def loopback_only():
    import ipaddress

    return Reach(allowed=[ipaddress.ip_network("127.0.0.0/8")])


@cache
def _frame(activities, walking):
    count = len(activities)
    places = [(80 + 120 * (n % 5), 60 + 80 * (n // 5)) for n in range(count)]
    moved = np.array(walking or [0] * count, float)
    return frame_of(
        0, places, list(activities), ids=range(1, count + 1), moved_px=moved
    ).to_message()


def seconds(
    start_s,
    count,
    activities=(STANDING,) * 4,
    *,
    run="run",
    camera=CAMERA,
    walking=None,
    step_s=1,
    **more,
):
    """A request with a frame for each `step_s`."""
    pen_id = camera.rpartition("/")[0]
    request = RecordRequest(
        run=Run(id=run, camera_id=camera, pen_id=pen_id, width=640, height=480), **more
    )
    for time_s in np.arange(start_s, start_s + count, step_s).tolist():
        frame = request.frames.add(time_s=time_s, start_s=time_s, end_s=time_s + step_s)
        frame.MergeFrom(_frame(tuple(activities), walking and tuple(walking)))
        frame.end_s = time_s + step_s
    return request


def fight(start_s, length_s=8, confidence=0.9):
    return Episode(
        id=f"{start_s:.0f}-1", start_s=start_s, end_s=start_s + length_s, peak_s=start_s + 1,
        track_a=1, track_b=2, confidence=confidence, box=[1, 2, 30, 40], snapshot=JPEG,
    )  # fmt: skip


class Yard:
    def __init__(self, store):
        self.store, self.now_s, self.sealer = store, NOON, Sealer("a key for the tests")
        clock, checks, reach = self.clock, Checks(400), loopback_only()
        self.links, self.tokens = (
            Links(self.sealer, "https://pens.example", clock),
            TokenService(store, clock),
        )
        self.board = Switchboard({})
        registry = RegistryService(
            store, self.sealer, reach, lambda text: parse_tree(text, "the tree"), clock
        )
        webhooks = WebhookService(store, self.sealer, reach, plaintext=False)
        self.board.plug(
            Role.REGISTRY, registry, self.tokens, webhooks, LeaseService(store, self.sealer, clock)
        )
        self.board.plug(
            Role.WELFARE,
            WelfareService(store, checks, clock),
            HistoryService(store, self.links, clock),
            LiveService(store, self.links, checks, clock),
            AlertService(store, self.links, clock),
            EvidenceService(store, self.links, checks, clock),
        )
        self._rounds, self._judge = Rounds(store, Exhibits(store.files), clock), Judge(store, clock)
        self.tokens.add_admin("the admin's secret", first=True)
        self.admin = Caller(self.tokens.look_up("the admin's secret"))

    def clock(self):
        return self.now_s

    def __call__(self, request, caller=None):
        return self.board.handlers[methods()[type(request)]](request, caller or self.admin)

    def stock(
        self, camera=CAMERA, time_zone="Europe/London", *, confirmed=True, url="", site="", **pen
    ):
        pen_id = camera.rpartition("/")[0]
        self(
            registry_pb2.ApplyRequest(
                farms=[registry_pb2.Farm(id=camera.partition("/")[0], time_zone=time_zone)],
                pens=[Pen(id=pen_id, **pen)],
                cameras=[registry_pb2.Camera(id=camera, url=url, site=site)],
            )
        )
        if confirmed:
            self(registry_pb2.ConfirmCameraRequest(camera_id=camera))
        return self

    def live(self, count, *activities, **more):
        """Records the next seconds as they pass."""
        request = seconds(self.now_s, count, *activities, **more)
        self.now_s += count
        return self(request)

    def judge(self):
        with self.store.writing() as db:
            db.pen_states.update({"due_s": 0})
        while self._judge.judge_due():
            pass

    def wait(self, seconds, step_s=30):
        for _ in range(max(seconds // step_s, 1)):
            self.now_s += min(step_s, seconds)
            self._rounds.make_round()

    def alerts(self, parent="hill"):
        return list(self(alerts_pb2.ListAlertsRequest(parent_id=parent)).alerts)

    def periods(self, start_s, end_s=0, parent=PEN, step=history_pb2.STEP_DAY):
        request = history_pb2.ListPeriodsRequest(
            parent_id=parent, start_s=start_s, end_s=end_s, step=step
        )
        return list(self(request).periods)

    def notices(self):
        with self.store.reading() as db:
            return [
                alerts_pb2.Notice.FromString(r.body)
                for r in db.events.select(kind=NOTICES, order="number")
            ]

    def outbox(self):
        with self.store.reading() as db:
            return [alerts_pb2.Notice.FromString(r.body) for r in db.outbox.select(order="number")]
