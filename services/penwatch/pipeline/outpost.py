"""What a helper process of `serve` holds: a crew, with its own models, tracking and sequence."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from penwatch.addresses import Reach
from penwatch.inference.source import ModelSource
from penwatch.ingest.hired import Outpost
from penwatch.ingest.session import LOCAL_TURNS, Tools
from penwatch.jobs import collecting_garbage
from penwatch.pipeline.run import Stages
from penwatch.runtime.logs import log_as_json
from penwatch.sequence.service import SequenceService
from penwatch.tracking.service import TrackingService


@contextmanager
def outpost(models: ModelSource, reach: Reach) -> Iterator[Outpost]:
    log_as_json()
    sequence = SequenceService(models.shelf())
    stages = Stages(TrackingService().track, sequence.classify, _out_of_reach, _out_of_reach)
    tools = Tools(models.shelf(steady_shape=True), stages, turns=threading.Semaphore(LOCAL_TURNS))
    with collecting_garbage():
        yield Outpost(tools, reach)


def _out_of_reach(_: Any) -> NoReturn:
    raise RuntimeError("a camera's results reach the welfare service only through the spool")
