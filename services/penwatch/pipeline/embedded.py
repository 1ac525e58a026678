"""The pipeline's stages as objects in this process, for a recording that is analysed on its own."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from penwatch.inference.model import SEQUENCE_MODEL
from penwatch.inference.source import ModelSource
from penwatch.pipeline.run import Stages


@contextmanager
def embedded_stages(models: ModelSource) -> Iterator[Stages]:
    """They are imported and set up when first needed."""
    with ExitStack() as stack:
        ready = cache(lambda: _stages(models, stack))
        yield Stages(
            lambda request: ready().track(request),
            lambda request: ready().classify(request),
            lambda request: ready().record(request),
            lambda request: ready().get_report(request),
            ready,
        )


def _stages(models: ModelSource, stack: ExitStack) -> Stages:
    from penwatch.sequence.service import SequenceService
    from penwatch.storage.store import Store
    from penwatch.tracking.service import TrackingService
    from penwatch.welfare.service import WelfareService

    data = stack.enter_context(tempfile.TemporaryDirectory(prefix="penwatch-"))
    welfare = WelfareService(stack.enter_context(Store(Path(data))))
    model = models.open(SEQUENCE_MODEL)
    sequence = SequenceService(lambda _: model)
    return Stages(TrackingService().track, sequence.classify, welfare.record, welfare.get_report)
