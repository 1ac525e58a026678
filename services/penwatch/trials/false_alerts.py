"""Healthy simulated pens through the live services, on a clock that runs as fast as they do."""

import math
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from penwatch.days import DAY_S
from penwatch.inference.source import ModelSource
from penwatch.names import word_of
from penwatch.pipeline.run import Stages, run_pipeline
from penwatch.pipeline.spool import shifted
from penwatch.registry.pens import put_farm, put_pen
from penwatch.sequence.service import SequenceService
from penwatch.simulator.detections import simulated_detections
from penwatch.simulator.kinds import Feeding
from penwatch.simulator.life import live
from penwatch.simulator.scenario import Scenario
from penwatch.storage.store import Store
from penwatch.tracking.service import TrackingService
from penwatch.trials.scenarios import healthy_day, in_parallel
from penwatch.v1.alerts_pb2 import Alert
from penwatch.v1.common_pb2 import FEEDING_AD_LIB, FEEDING_TIMED, Pen, Run
from penwatch.v1.registry_pb2 import Farm
from penwatch.v1.welfare_pb2 import RecordRequest
from penwatch.welfare.judging import LONGEST_REST_S, Judge
from penwatch.welfare.service import WelfareService

FIRST_MIDNIGHT_S = 20_000 * DAY_S
KINDS = ("fighting", "abnormal", "downed", "falling-score")


def false_alerts_table(seed: int, pens: int, days: int) -> list[list[str]]:
    table, seeds = [["pen", "days", "episodes", *KINDS]], range(seed, seed + pens)
    for each, (episodes, alerts) in zip(
        seeds, in_parallel(partial(alerts_of, days=days), seeds), strict=True
    ):
        pen, counts = healthy_day(each, 0), Counter(word_of(alert, "kind") for alert in alerts)
        table.append(
            [
                f"{pen.animals}, {pen.view}, {pen.feeding}",
                *map(str, (days, episodes, *(counts[k] for k in KINDS))),
            ]
        )
    return table


def alerts_of(seed: int, days: int) -> tuple[int, list[Alert]]:
    """The number of episodes, and the alerts. The services know the head count and the feeding."""
    first, now_s = healthy_day(seed, 0), 0.0
    pen = Pen(
        id="farm/pen",
        head_count=first.animals,
        feeding=FEEDING_AD_LIB if first.feeding is Feeding.AD_LIB else FEEDING_TIMED,
    )
    with tempfile.TemporaryDirectory(prefix="penwatch-") as data, Store(Path(data)) as store:
        with store.writing() as db:
            put_farm(db, Farm(id="farm", time_zone="UTC"), ())
            put_pen(db, pen, (), 0, str)
        welfare, judge = WelfareService(store, clock=lambda: now_s), Judge(store)
        for day in range(days):
            for request in records_of(healthy_day(seed, day)):
                request.run.MergeFrom(Run(id=str(day), camera_id=f"{pen.id}/camera", pen_id=pen.id))
                shifted(request, FIRST_MIDNIGHT_S + day * DAY_S)
                now_s = round(request.frames[-1].end_s) if request.frames else now_s
                welfare.record(request)
                if now_s % LONGEST_REST_S == 0:
                    judge.judge(pen.id, now_s)
        with store.reading() as db:
            return len(db.episodes.select("id")), db.alerts.all(order="start_s")


def records_of(scenario: Scenario) -> Iterator[RecordRequest]:
    """A minute at a time."""
    sent: list[Any] = []
    record: Any = sent.append
    stages = Stages(
        TrackingService().track, SequenceService(ModelSource().shelf()).classify, record, record
    )
    minutes = groupby(
        simulated_detections(live(scenario), scenario.fps, sparse=True),
        lambda frame: math.floor(frame.time_s / 60),
    )
    batches = ([frame.to_message() for frame in group] for _, group in minutes)
    run, pen = (
        Run(width=scenario.size[0], height=scenario.size[1]),
        Pen(head_count=scenario.animals),
    )
    for _ in run_pipeline(run, lambda _: pen, batches, stages, lambda _: b""):
        yield sent.pop()
