"""The pipeline's stages as objects in this process, for a recording that is analysed on its own."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from penwatch.inference.model import SEQUENCE_MODEL
from penwatch.inference.source import ModelSource
from penwatch.pipeline.run import Stages
from penwatch.sequence.service import SequenceService
from penwatch.storage.store import Store
from penwatch.tracking.service import TrackingService
from penwatch.welfare.service import WelfareService


@contextmanager
def embedded_stages(models: ModelSource) -> Iterator[Stages]:
    model = models.open(SEQUENCE_MODEL)
    with tempfile.TemporaryDirectory(prefix="penwatch-") as data, Store(Path(data)) as store:
        sequence, welfare = SequenceService(lambda _: model), WelfareService(store)
        yield Stages(TrackingService().track, sequence.classify, welfare.record, welfare.get_report)
