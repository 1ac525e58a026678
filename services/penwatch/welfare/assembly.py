"""The welfare role: its services, and its jobs in the background. Any number may run at once."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from penwatch.addresses import Reach
from penwatch.jobs import repeating
from penwatch.runtime.settings import Settings
from penwatch.sealing import Sealer
from penwatch.storage.store import Store
from penwatch.welfare.alerts.delivery import Delivery
from penwatch.welfare.alerts.rounds import Rounds
from penwatch.welfare.alerts.service import AlertService
from penwatch.welfare.checks import Checks
from penwatch.welfare.evidence_service import EvidenceService
from penwatch.welfare.exhibits import Exhibits
from penwatch.welfare.history_service import HistoryService
from penwatch.welfare.judging import Judge
from penwatch.welfare.links import Links
from penwatch.welfare.live_service import LiveService
from penwatch.welfare.retention import Limits, Retention
from penwatch.welfare.service import WelfareService


@contextmanager
def welfare_services(
    store: Store, sealer: Sealer, reach: Reach, public_url: str, settings: Settings
) -> Iterator[list[object]]:
    links, checks = Links(sealer, public_url), Checks(settings.history_days)
    limits = Limits(
        settings.history_days,
        1e9 * settings.history_gb,
        settings.evidence_days,
        1e9 * settings.evidence_gb,
    )
    with (
        closing(Delivery(store, sealer, reach, links)) as delivery,
        repeating(delivery.deliver_due, 0.2),
        repeating(Judge(store).judge_due, 1),
        repeating(Rounds(store, Exhibits(store.files)).make_round, 2),
        repeating(Retention(store, limits).prune, 30),
    ):
        yield [
            WelfareService(store, checks),
            HistoryService(store, links),
            LiveService(store, links, checks),
            AlertService(store, links),
            EvidenceService(store, links, checks),
        ]
