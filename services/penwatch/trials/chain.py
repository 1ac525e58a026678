"""Detections through the services that `analyze` uses, to a report."""

import math
import tempfile
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

from penwatch.frames import Frame, read_frames
from penwatch.inference.source import ModelSource
from penwatch.pipeline.roles import Role
from penwatch.pipeline.run import Stages, run_pipeline
from penwatch.pipeline.wiring import services
from penwatch.simulator.scenario import Scenario
from penwatch.v1.common_pb2 import Pen, Run
from penwatch.v1.welfare_pb2 import GetReportRequest, Report

SECONDS_PER_CALL = 60


def analysed(
    scenario: Scenario,
    detections: Iterable[Frame],
    pen: Pen,
    models: ModelSource,
    on_tracks: Callable[[list[Frame]], object],
) -> Report:
    """Of the scenario, the services learn only the picture's size."""
    run = Run(id="run", camera_id="camera", width=scenario.size[0], height=scenario.size[1])
    groups = groupby(detections, lambda frame: math.floor(frame.time_s / SECONDS_PER_CALL))
    batches = ([frame.to_message() for frame in group] for _, group in groups)
    with (
        tempfile.TemporaryDirectory(prefix="penwatch-") as data,
        services(set(Role) - {Role.INGEST}, models, Path(data), {}) as here,
    ):
        tracking, sequence, welfare = (
            here[role] for role in (Role.TRACKING, Role.SEQUENCE, Role.WELFARE)
        )
        stages = Stages(tracking.track, sequence.classify, welfare.record, welfare.get_report)
        for step in run_pipeline(run, pen, batches, stages, lambda _: b""):
            on_tracks(read_frames(step.frames, tracked=True))
        return stages.get_report(
            GetReportRequest(camera_id="camera", end_s=scenario.seconds, pen=pen)
        ).report
