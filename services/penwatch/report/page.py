"""report.html: one file, with its pictures inside and nothing to fetch."""

import base64
from collections.abc import Callable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from numpy.typing import NDArray

from penwatch.activity import ACTIVITIES, STATES
from penwatch.clock import clock
from penwatch.report import drawing
from penwatch.v1 import ingest_pb2, welfare_pb2
from penwatch.v1.common_pb2 import Episode
from penwatch.video.pictures import decode_picture, encode_jpeg

MOST_ROWS = 100
TICK_STEPS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14_400, 43_200, 86_400)


def templates(*packages: str) -> Environment:
    pages = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, "penwatch.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"clock": clock, "percent": "{:.0%}".format}
    return pages


@cache
def compiled_templates() -> Environment:
    pages = templates()
    for name in ("report.html", "head.html", "report.css", "findings.html"):
        pages.get_template(name)
    return pages


def write_page(summary: dict[str, Any], analysis: ingest_pb2.Analysis, path: Path) -> None:
    page = compiled_templates().get_template("report.html").render(findings(summary, analysis))
    path.write_text(page, encoding="utf-8")


def findings(
    summary: dict[str, Any], analysis: ingest_pb2.Analysis, when: Callable[[float], str] = clock
) -> dict[str, Any]:
    """What findings.html shows. `when` words a time, given in seconds from the report's start."""
    report = analysis.report
    animals = [
        row
        | {"strip": _strip(animal.timeline), "cuts_s": [s.start_s for s in animal.stretches[1:]]}
        for row, animal in zip(summary["animals"], report.animals, strict=True)
    ]
    leading = sorted(animals, key=lambda row: (row["verdict"] != "abnormal", -row["seen_s"]))[
        :MOST_ROWS
    ]
    return {
        **summary,
        **_overviews(analysis),
        **_snapshots(summary, analysis),
        "activities": _states(report.budget),
        "shown": sorted(leading, key=lambda row: (row["verdict"] != "abnormal", row["track_id"])),
        "timeline": _timeline(report),
        "when": when,
    }


def _states(budget: welfare_pb2.Budget) -> tuple[str, ...]:
    """A detector that tells no activity must not seem to have seen none of each."""
    if not budget.unknown_s:
        return ACTIVITIES
    return tuple(state for state in STATES if getattr(budget, f"{state}_s"))


def _inline(pixels: NDArray[np.uint8]) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(encode_jpeg(pixels, 88)).decode()


def _overviews(analysis: ingest_pb2.Analysis) -> dict[str, Any]:
    if not analysis.overview_picture:
        return {"overview": None}
    frame, size = analysis.overview, (analysis.run.width, analysis.run.height)
    pixels = decode_picture(analysis.overview_picture, "the overview")
    heat = drawing.heat_overlay(pixels, analysis.report.heat_map)
    # Two runs may use one number, and then the track that had begun last by that time has it.
    begun = sorted(
        (a for a in analysis.report.animals if a.stretches[0].start_s < frame.time_s + 60),
        key=lambda animal: animal.stretches[0].start_s,
    )
    verdicts = {animal.track_id: animal.verdict for animal in begun}
    boxed = zip(frame.track_ids, np.reshape(frame.boxes, (-1, 4)).tolist(), strict=True)
    for track, box in sorted(boxed, key=lambda pair: verdicts.get(pair[0], 0)):
        drawing.draw_animal(pixels, box, size, track, verdicts.get(track, 0))
    return {"overview": _inline(pixels), "overview_s": frame.time_s, "heat": _inline(heat)}


def _snapshots(summary: dict[str, Any], analysis: ingest_pb2.Analysis) -> dict[str, Any]:
    def marked(found: Episode | welfare_pb2.Downed, colour: drawing.Colour, label: str) -> str:
        pixels = decode_picture(found.snapshot, "a snapshot")
        drawing.draw_box(
            pixels, found.box, (analysis.run.width, analysis.run.height), colour, label
        )
        return _inline(pixels)

    red = drawing.VERDICT_COLOURS[welfare_pb2.VERDICT_ABNORMAL]
    return {
        "snapshots": [
            row | {"picture": marked(e, drawing.FIGHT_COLOUR, f"{e.track_a} and {e.track_b}")}
            for row, e in zip(summary["episodes"], analysis.report.episodes, strict=True)
            if e.snapshot
        ],
        "downed_snapshots": [
            row | {"picture": marked(place, red, "down")}
            for row, place in zip(summary["downed"], analysis.report.downed, strict=True)
            if place.snapshot
        ],
    }


def _strip(letters: str) -> dict[str, str]:
    """An SVG path for each activity, one unit high and a unit wide for each step."""
    paths, x = dict.fromkeys("SLEU.", ""), 0
    for letter, steps in groupby(letters):
        width = len(list(steps))
        paths[letter] += f"M{x} 0h{width}v1h-{width}z"
        x += width
    return {activity: paths[activity[0].upper()] for activity in STATES}


def _timeline(report: welfare_pb2.Report) -> dict[str, Any]:
    """Stacked outlines, tallest first, in the units of steps and animals."""
    timeline = report.timeline
    order = ("lying", "standing", "eating", "unknown")
    stacked = np.cumsum([getattr(timeline, state) for state in order], axis=0)
    steps, top = stacked.shape[1], max(report.head_count, int(np.ceil(stacked.max() - 0.01)), 1)
    layers = {
        activity: f"M0 {top}" + "".join(f"V{top - count:.2f}h1" for count in counts) + f"V{top}z"
        for activity, counts in zip(order[::-1], stacked[::-1], strict=True)
        if activity in _states(report.budget)
    }
    span_s = steps * timeline.step_s
    tick_s = next((s for s in TICK_STEPS_S if span_s / s <= 8), span_s // 8)
    return {
        "layers": layers,
        "steps": steps,
        "top": top,
        "span_s": span_s,
        "ticks_s": range(0, int(0.95 * span_s) + 1, tick_s),
    }
