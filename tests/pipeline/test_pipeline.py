from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from penwatch.inference.source import ModelSource
from penwatch.pipeline.embedded import embedded_stages
from penwatch.pipeline.run import run_pipeline
from penwatch.simulator.detections import simulated_detections
from penwatch.simulator.life import live
from penwatch.simulator.scenario import Scenario
from penwatch.v1.common_pb2 import Pen, Run
from penwatch.v1.welfare_pb2 import GetReportRequest

SECONDS = 70


@cache
def results(cuts):
    life = live(Scenario(seed=5, seconds=SECONDS, fights_per_hour=200))
    frames = [frame.to_message() for frame in simulated_detections(life, 5)]
    batches = [frames[5 * start : 5 * end] for start, end in pairwise([0, *sorted(cuts), SECONDS])]
    with embedded_stages(ModelSource()) as stages:
        run = Run(id="run", camera_id="camera", width=640, height=480)
        tracked = [
            frame
            for step in run_pipeline(run, lambda _: Pen(), batches, stages, lambda _: b"")
            for frame in step.frames
        ]
        return tracked, stages.get_report(
            GetReportRequest(camera_id="camera", end_s=SECONDS)
        ).report


@settings(max_examples=6)
@given(
    st.frozensets(st.integers(1, SECONDS - 1), min_size=1) | st.just(frozenset(range(1, SECONDS)))
)
def test_results_do_not_depend_on_where_batches_are_cut(cuts):
    (frames, report), (whole_frames, whole) = results(cuts), results(frozenset())
    assert frames == whole_frames
    assert whole.episodes
    assert report.episodes == whole.episodes
    for animal, expected in zip(report.animals, whole.animals, strict=True):
        assert animal.timeline == expected.timeline
        assert animal.distance_px == pytest.approx(expected.distance_px)
