"""Detections through the services that `analyze` uses, to a report."""

import math
from collections.abc import Callable, Iterable
from itertools import groupby

from penwatch.frames import Frame, read_frames
from penwatch.inference.source import ModelSource
from penwatch.pipeline.embedded import embedded_stages
from penwatch.pipeline.run import run_pipeline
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
    with embedded_stages(models) as stages:
        for step in run_pipeline(run, lambda _: pen, batches, stages, lambda _: b""):
            on_tracks(read_frames(step.frames, tracked=True))
        return stages.get_report(
            GetReportRequest(camera_id="camera", end_s=scenario.seconds, pen=pen)
        ).report
