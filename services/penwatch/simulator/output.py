"""A simulated pen on disk: an ordinary video, and its truth in files of their own."""

import csv
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import ACTIVITIES
from penwatch.boxes import sizes
from penwatch.simulator.life import Life, live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.video.writer import write_video

EVENT_LABELS = {"fight": "aggression", "chase": "courtship", "greeting": "social"}


def write_simulation(scenario: Scenario, folder: Path, advance: Callable[[float], None]) -> Life:
    """Writes video.mp4, truth.json, events.csv, and the MOTChallenge seqinfo.ini and gt/gt.txt."""
    life = live(scenario)
    times_s = np.arange(round(scenario.seconds * scenario.fps)) / scenario.fps
    (folder / "gt").mkdir()
    with (folder / "gt" / "gt.txt").open("w") as boxes:
        write_video(folder / "video.mp4", _pictures(life, times_s, boxes, advance), scenario.fps)
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nname=pen-{scenario.seed}\nframeRate={scenario.fps:g}\nseqLength={len(times_s)}\n"
        f"imWidth={scenario.size[0]}\nimHeight={scenario.size[1]}\n"
    )
    with (folder / "events.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["start_s", "end_s", "label", "track_a", "track_b"])
        for event in life.events:
            span = (f"{event.start_s:.1f}", f"{event.end_s:.1f}")
            writer.writerow(
                [*span, EVENT_LABELS[event.kind], *(animal + 1 for animal in event.animals)]
            )
    activities = life.activities(times_s)
    animals = [
        {
            "id": animal + 1,
            "lameness": round(life.lameness[animal], 2),
            "illness": life.illness.get(animal),
            "severity": round(life.severity[animal], 2),
            **{
                f"{name}_s": np.sum(activities[:, animal] == i) / scenario.fps
                for i, name in enumerate(ACTIVITIES)
            },
        }
        for animal in range(scenario.animals)
    ]
    visits = [
        {"kind": v.kind, "start_s": round(v.start_s, 1), "end_s": round(v.end_s, 1)}
        for v in life.visits
    ]
    panics = [{"start_s": round(start, 1), "end_s": round(end, 1)} for start, end in life.panics]
    truth = {"scenario": asdict(scenario), "animals": animals, "visits": visits, "panics": panics}
    (folder / "truth.json").write_text(json.dumps(truth, indent=2) + "\n")
    return life


def _pictures(
    life: Life, times_s: NDArray[np.float64], truth: TextIO, advance: Callable[[float], None]
) -> Iterator[tuple[float, NDArray[np.uint8]]]:
    renderer = Renderer(life)
    for number, (time_s, activities) in enumerate(
        zip(times_s, life.activities(times_s), strict=True), 1
    ):
        shot = renderer.shot(time_s)
        rectangles = np.c_[shot.boxes[:, :2], sizes(shot.boxes)].astype(int).tolist()
        for animal, (x, y, width, height) in enumerate(rectangles):
            if not (width and height):
                continue
            visibility = shot.visibility[animal]
            truth.write(
                f"{number},{animal + 1},{x},{y},{width},{height},1,1,"
                f"{visibility:.2f},{activities[animal]}\n"
            )
        advance(time_s)
        yield time_s, shot.pixels
