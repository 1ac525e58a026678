"""The pipeline's stages with no server, for a recording that is analysed on its own."""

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
    with tempfile.TemporaryDirectory(prefix="penwatch-") as data, Store(Path(data)) as store:
        welfare, model = WelfareService(store), models.open(SEQUENCE_MODEL)
        sequence = SequenceService(lambda _: model)
        yield Stages(TrackingService().track, sequence.classify, welfare.record, welfare.get_report)
