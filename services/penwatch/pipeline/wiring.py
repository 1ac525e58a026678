"""Putting the services together: those of this process as objects, the others as gRPC calls."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from penwatch.inference.model import SEQUENCE_MODEL
from penwatch.inference.source import ModelSource
from penwatch.ingest.service import IngestService
from penwatch.pipeline.roles import Role
from penwatch.pipeline.run import Stages
from penwatch.sequence.service import SequenceService
from penwatch.storage.store import Store
from penwatch.tracking.service import TrackingService
from penwatch.welfare.service import WelfareService


@contextmanager
def services(
    roles: set[Role], models: ModelSource, data: Path, addresses: Mapping[Role, str]
) -> Iterator[dict[Role, Any]]:
    """The service objects for `roles`. Ingest reaches any other role at its address."""
    with ExitStack() as stack:
        here: dict[Role, Any] = {}
        if Role.TRACKING in roles:
            here[Role.TRACKING] = TrackingService()
        if Role.SEQUENCE in roles:
            here[Role.SEQUENCE] = SequenceService(models.open(SEQUENCE_MODEL))
        if Role.WELFARE in roles:
            here[Role.WELFARE] = WelfareService(stack.enter_context(Store(data)))
        if Role.INGEST in roles:
            tracking, sequence, welfare = (
                here.get(role) or stack.enter_context(_remote(role, addresses[role]))
                for role in (Role.TRACKING, Role.SEQUENCE, Role.WELFARE)
            )
            stages = Stages(tracking.track, sequence.classify, welfare.record, welfare.get_report)
            here[Role.INGEST] = IngestService(partial(models.open, steady_shape=True), stages)
        yield here


def _remote(role: Role, address: str) -> Any:
    from penwatch.runtime.client import remote_service

    return remote_service(role, address)
