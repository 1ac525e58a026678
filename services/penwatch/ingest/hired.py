"""A crew in a helper process. The cameras of one process take turns at Python's global lock, which
leaves cores idle and wastes time in handing it over."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from queue import SimpleQueue

from google.protobuf.message import Message

from penwatch.addresses import Reach
from penwatch.errors import UnavailableError
from penwatch.helper import Helper
from penwatch.ingest.crew import Crew, Orders, Send
from penwatch.ingest.session import Tools
from penwatch.ingest.stopwatch import Stopwatch
from penwatch.ingest.timekeeping import Era
from penwatch.jobs import repeating
from penwatch.v1.common_pb2 import Picture
from penwatch.v1.leases_pb2 import HeartbeatRequest, Measures
from penwatch.v1.registry_pb2 import CAMERA_STATE_CONNECTING

EXCHANGE_EVERY_S, REPORT_EVERY_S = 0.05, 0.5


@dataclass(frozen=True)
class News:
    sent: list[tuple[int | None, Message]]  # each with the number of its era
    pictures: list[Picture]
    report: tuple[HeartbeatRequest, Measures] | None


class Outpost:
    """The helper's side."""

    def __init__(self, tools: Tools, reach: Reach) -> None:
        self._sent = SimpleQueue[tuple[int | None, Message]]()
        self._stopwatch, self._reported_s = tools.stopwatch, 0.0
        self._crew = Crew(tools, reach, self._keep)

    def exchange(self, orders: Orders | None) -> News:
        if orders:
            self._crew.obey(orders)
        pictures, report = list(self._crew.pictures()), None
        if time.monotonic() - self._reported_s > REPORT_EVERY_S:
            self._reported_s = time.monotonic()
            report = self._crew.report(), self._stopwatch.drain()
        return News([self._sent.get() for _ in range(self._sent.qsize())], pictures, report)

    def finish(self, until_s: float) -> News:
        self._crew.stop()
        self._crew.join(until_s)
        return self.exchange(None)

    def _keep(self, era: Era | None, message: Message) -> None:
        self._sent.put((era.number if era else None, message))


class HiredCrew:
    """Used as a Crew is. A thread carries the orders and the news, so no heartbeat waits for them.

    `hire` starts a helper with an Outpost. One that dies or hangs is replaced.
    """

    def __init__(self, hire: Callable[[], Helper], send: Send, stopwatch: Stopwatch) -> None:
        self._hire, self._send, self._stopwatch = hire, send, stopwatch
        self._helper: Helper | None = None
        self._orders: Orders | None = None
        self._passed_on: Orders | None = None
        self._eras, self._report = dict[int | None, Era](), HeartbeatRequest()
        self._pictures, self._running = dict[str, Picture](), ExitStack()
        self._running.enter_context(repeating(self.exchange_with_helper, EXCHANGE_EVERY_S))

    def obey(self, orders: Orders) -> None:
        self._eras[orders.era.number] = orders.era
        self._orders = orders

    def report(self) -> HeartbeatRequest:
        report, known = HeartbeatRequest(), self._report
        for name in self._orders.dialled if self._orders else ():
            status, sightings = report.statuses[name], report.replica.measures.sightings[name]
            if name in known.statuses:
                status.CopyFrom(known.statuses[name])
                sightings.CopyFrom(known.replica.measures.sightings[name])
            else:
                status.state, status.reason = CAMERA_STATE_CONNECTING, "its process is starting"
        return report

    def pictures(self) -> Iterator[Picture]:
        return (self._pictures.pop(name) for name in list(self._pictures))

    def stop(self) -> None:
        self._running.close()

    def join(self, until_s: float) -> None:
        if helper := self._helper:
            with helper, suppress(UnavailableError):
                self._take(helper.call("finish", until_s))

    def exchange_with_helper(self) -> None:
        self._helper, orders = self._helper or self._hire(), self._orders
        try:
            news = self._helper.call("exchange", None if orders is self._passed_on else orders)
        except Exception:
            self._helper.close()
            self._helper, self._passed_on, self._report = None, None, HeartbeatRequest()
            raise
        self._passed_on = orders
        self._take(news)

    def _take(self, news: News) -> None:
        for number, message in news.sent:
            self._send(self._eras.get(number), message)
        self._pictures.update({picture.camera_id: picture for picture in news.pictures})
        if news.report:
            self._report, measures = news.report
            self._stopwatch.absorb(measures)
