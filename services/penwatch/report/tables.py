"""The CSV and JSON files of an analysis. docs/analyze.md describes their columns."""

import csv
import json
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from penwatch.activity import STATES, main_states
from penwatch.boxes import centres
from penwatch.frames import read_frames
from penwatch.v1 import common_pb2, ingest_pb2, welfare_pb2
from penwatch.welfare.meals import FEATURES

VERDICTS = {
    welfare_pb2.VERDICT_UNSPECIFIED: "not assessed",
    welfare_pb2.VERDICT_NORMAL: "normal",
    welfare_pb2.VERDICT_ABNORMAL: "abnormal",
}
TRACK_COLUMNS = (
    "frame,time_s,track_id,activity,confidence,x_min,y_min,x_max,y_max,"
    "centroid_x,centroid_y,distance_px,inference_ms,timestamp"
)
ANIMAL_COLUMNS = (
    "track_id,seen_s,standing_s,lying_s,eating_s,standing_share,lying_share,eating_share,"
    "distance_px,distance_body_lengths,fights,verdict,reason,unknown_s,unknown_share,"
    "identity_confidence,same_since_s,distance_m,lying_bouts,lying_bout_mean_s,lying_bout_longest_s,"
    "feeding_visits,feeding_visit_mean_s,feeding_visit_longest_s,fights_given,fights_received"
)
STRETCH_COLUMNS = (
    "track_id,start_s,end_s,seen_s,standing_s,lying_s,eating_s,unknown_s,"
    "distance_body_lengths,judged"
)
MEAL_COLUMNS = ",".join(["start_s", "track_id", *FEATURES, "verdict", "label"])
CAUSES = {
    common_pb2.CAUSE_FLOCK_RUNNING: "flock running",
    common_pb2.CAUSE_CAMERA_MOVING: "camera moving",
}
EPISODE_COLUMNS = (
    "episode,start_s,end_s,track_a,track_b,confidence,seen_in_picture,"
    "peak_s,x_min,y_min,x_max,y_max,timestamp,initiator"
)
_NUMBERS = ",".join(["%.3f"] + ["%.1f"] * 7)


def timestamp(start: datetime | None, time_s: float) -> str:
    return (start + timedelta(seconds=time_s)).isoformat(timespec="milliseconds") if start else ""


def write_track_rows(
    file: TextIO, messages: Iterable[common_pb2.Frame], start: datetime | None
) -> None:
    for frame in read_frames(messages, tracked=True):
        before = f"{frame.index},{frame.time_s:.3f}"
        after = f"{frame.inference_ms:.1f},{timestamp(start, frame.time_s)}"
        numbers = np.column_stack(
            [frame.scores, frame.boxes, centres(frame.boxes), frame.moved_px]
        ).tolist()
        animals = zip(
            frame.track_ids.tolist(), main_states(frame.activities).tolist(), numbers, strict=True
        )
        file.writelines(
            f"{before},{track},{STATES[activity]},{_NUMBERS % tuple(row)},{after}\n"
            for track, activity, row in animals
        )


@cache
def own_version() -> str:
    return version("penwatch")


def summarize(
    analysis: ingest_pb2.Analysis, pen_name: str, files: list[str], start: datetime | None
) -> dict[str, Any]:
    """The content of summary.json, from which the other tables and the page are made."""
    report = analysis.report
    scored = report.HasField("score")
    return {
        "penwatch": own_version(),
        "pen": pen_name,
        "status": "ok" if scored else "not enough data",
        "score": report.score if scored else None,
        "reason": report.no_score_reason or None,
        "parts": [
            {
                "name": part.name,
                "score": part.score if part.HasField("score") else None,
                "finding": part.finding,
            }
            for part in report.parts
        ],
        "trend": _trend(report.trend) if report.HasField("trend") else None,
        "advice": list(report.advice),
        "notes": list(analysis.notes),
        "video": {
            "files": files,
            "start": start.isoformat() if start else None,
            "width": analysis.run.width,
            "height": analysis.run.height,
            "duration_s": round(report.end_s, 2),
            "observed_s": round(report.observed_s, 2),
            "frames_read": analysis.frames_read,
            "frames_analysed": analysis.frames_analysed,
            "cut_off": analysis.cut_off,
        },
        "head_count": report.head_count,
        "head_count_estimated": report.head_count_estimated,
        "coverage": round(report.coverage, 3),
        "visibility": round(report.visibility, 3),
        "budget": _budget(report.budget),
        "lying_together": None if report.budget.unknown_s else round(report.lying_together, 3),
        "feedings": [
            {"start_s": span.start_s, "end_s": round(span.end_s, 2)} for span in report.feedings
        ],
        "animals": [_animal(animal) for animal in report.animals],
        "episodes": [
            _episode(number, episode, start) for number, episode in enumerate(report.episodes, 1)
        ],
        "disturbances": [
            {"start_s": each.start_s, "end_s": each.end_s, "cause": CAUSES[each.cause]}
            for each in report.disturbances
        ],
        "downed": [_downed(place, report.end_s) for place in report.downed],
        "stretches": [
            {
                "track_id": animal.track_id,
                "start_s": stretch.start_s,
                "end_s": round(min(stretch.end_s, report.end_s), 2),
                **_budget(stretch.budget),
                "distance_body_lengths": round(stretch.distance_body_lengths, 1),
                "judged": stretch.judged,
            }
            for animal in report.animals
            for stretch in animal.stretches
        ],
        "meals": [
            {
                "start_s": meal.start_s,
                "track_id": animal.track_id,
                **{name: round(v, 3) for name, v in zip(FEATURES, meal.features, strict=True)},
                "verdict": "abnormal" if meal.abnormal else "normal",
            }
            for animal in report.animals
            for meal in animal.meals
        ],
        "models": [
            {"name": m.name, "version": m.version, "standing": m.standing} for m in analysis.models
        ],
    }


def write_tables(summary: dict[str, Any], folder: Path) -> None:
    (folder / "summary.json").write_text(
        json.dumps(summary, indent=2, ensure_ascii=False) + "\n", encoding="utf-8"
    )
    for name, columns in (
        ("animals", ANIMAL_COLUMNS),
        ("episodes", EPISODE_COLUMNS),
        ("stretches", STRETCH_COLUMNS),
        ("meals", MEAL_COLUMNS),
    ):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(
                file, columns.split(","), extrasaction="ignore", lineterminator="\n"
            )
            writer.writeheader()
            writer.writerows(summary[name])


def _budget(budget: welfare_pb2.Budget) -> dict[str, float | None]:
    spent_s = {activity: getattr(budget, f"{activity}_s") for activity in STATES}
    seen_s = sum(spent_s.values())
    return (
        {"seen_s": round(seen_s, 1)}
        | {f"{activity}_s": round(seconds, 1) for activity, seconds in spent_s.items()}
        | {
            f"{activity}_share": round(seconds / seen_s, 3) if seen_s else None
            for activity, seconds in spent_s.items()
        }
    )


def _animal(animal: welfare_pb2.Animal) -> dict[str, Any]:
    return {
        "track_id": animal.track_id,
        **_budget(animal.budget),
        "distance_px": round(animal.distance_px, 1),
        "distance_body_lengths": round(animal.distance_body_lengths, 1),
        "fights": animal.fights,
        "identity_confidence": round(animal.identity_confidence, 2),
        "verdict": VERDICTS[animal.verdict],
        "reason": animal.reason,
        "same_since_s": animal.stretches[-1].start_s,
        "distance_m": round(animal.distance_m, 1) if animal.HasField("distance_m") else None,
        **_bouts("lying_bout", animal.lying_bouts),
        **_bouts("feeding_visit", animal.feeding_visits),
        "fights_given": animal.fights_given,
        "fights_received": animal.fights_received,
    }


def _bouts(name: str, bouts: welfare_pb2.Bouts) -> dict[str, float]:
    return {
        f"{name}s": bouts.count,
        f"{name}_mean_s": round(bouts.mean_s),
        f"{name}_longest_s": round(bouts.longest_s),
    }


def _trend(trend: welfare_pb2.Trend) -> dict[str, int]:
    return {
        "score": trend.score,
        "usual": trend.usual,
        "change": trend.score - trend.usual,
        "days": trend.days,
    }


def _downed(place: welfare_pb2.Downed, end_s: float) -> dict[str, Any]:
    return {
        "start_s": place.start_s,
        "end_s": round(min(place.end_s, end_s), 2),
        "box": [round(side, 1) for side in place.box],
        "track_id": place.track_id,
        "reason": place.reason,
        "still_down": place.still_down,
    }


def _episode(number: int, episode: common_pb2.Episode, start: datetime | None) -> dict[str, Any]:
    values = (
        number,
        episode.start_s,
        episode.end_s,
        episode.track_a,
        episode.track_b,
        round(episode.confidence, 3),
        episode.seen_in_picture,
        round(episode.peak_s, 1),
        *(round(corner, 1) for corner in episode.box),
        timestamp(start, episode.start_s) or None,
        episode.initiator or None,
    )
    return dict(zip(EPISODE_COLUMNS.split(","), values, strict=True))
