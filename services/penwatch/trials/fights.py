"""Episodes against a simulated pen's true fights."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import body_lengths, overlap, sizes
from penwatch.frames import Frame
from penwatch.inference.source import ModelSource
from penwatch.simulator.camera import Camera
from penwatch.simulator.life import Event
from penwatch.tracking.matching import match
from penwatch.trials.chain import analysed
from penwatch.trials.filming import Film
from penwatch.trials.truth import agreement, idf1
from penwatch.v1.common_pb2 import CAUSE_FLOCK_RUNNING, Episode, Pen

MATCHING_IOU = 0.3
# A fight is in view when both animals show this many body lengths across, for this share of it.
LEAST_SHOWN, LEAST_SHOWN_SHARE = 0.25, 0.75


def fight_tally(film: Film, models: ModelSource) -> tuple[Counter[str], list[Frame]]:
    """Counts, and the tracks. The services are told nothing about the pen."""
    life, frames = film.life, list[Frame]()
    report = analysed(life.scenario, film.detections, Pen(), models, frames.extend)
    episodes, fights = list(report.episodes), [e for e in life.events if e.kind == "fight"]
    fits = np.array([[temporal_iou(e, f) for e in episodes] for f in fights]).reshape(
        len(fights), len(episodes)
    )
    found = dict(zip(*match(-fits, 1e-9 - MATCHING_IOU), strict=True))
    tally = Counter(pens=1, idf1=round(1000 * idf1(frames, film.truth)))
    for number, fight in enumerate(fights):
        if _in_view(film, frames, fight):
            tally["fights"] += 1
            if number in found:
                episode = episodes[found[number]]
                animals = _animals(film, frames, episode)
                tally["found"] += 1
                tally["right_pair"] += {*animals} == {*fight.animals}
                tally["right_initiator"] += (
                    animals[episode.initiator == episode.track_b] == fight.animals[0]
                )
    false = [episode for n, episode in enumerate(episodes) if n not in found.values()]
    tally["false"] = len(false)
    for chase in (
        event for event in life.events if event.kind == "chase" and _in_view(film, frames, event)
    ):
        tally["chases"] += 1
        tally["chases_taken"] += any(
            temporal_iou(e, chase) and {*chase.animals} & {*_animals(film, frames, e)}
            for e in false
        )
    runs = [each for each in report.disturbances if each.cause == CAUSE_FLOCK_RUNNING]
    for kind, spans in (
        ("panics", life.panics),
        ("visits", [(v.start_s, v.end_s) for v in life.visits]),
    ):
        for start_s, end_s in (span for span in spans if span[1] < life.scenario.seconds):
            tally[kind] += 1
            tally[f"{kind}_taken"] += any(start_s <= e.peak_s <= end_s for e in false)
            tally[f"{kind}_reported"] += any(r.start_s < end_s and start_s < r.end_s for r in runs)
    tally["visits_tracked"] = _visitors_tracked(film, frames)
    return tally, frames


def temporal_iou(episode: Episode, event: Event | Episode) -> float:
    shared_s = min(episode.end_s, event.end_s) - max(episode.start_s, event.start_s)
    return max(shared_s, 0) / (
        max(episode.end_s, event.end_s) - min(episode.start_s, event.start_s)
    )


def _during(frames: Sequence[Frame], start_s: float, end_s: float) -> NDArray[np.intp]:
    return np.flatnonzero([start_s <= frame.time_s <= end_s for frame in frames])


def _in_view(film: Film, frames: Sequence[Frame], event: Event) -> bool:
    boxes = film.truth[_during(frames, event.start_s, event.end_s)][:, list(event.animals)]
    length_px = np.median(body_lengths(film.truth[sizes(film.truth).min(-1) > 0]))
    shown = (sizes(boxes).min(-1) > LEAST_SHOWN * length_px).all(1)
    return bool(len(shown) and shown.mean() >= LEAST_SHOWN_SHARE)


def _animals(film: Film, frames: Sequence[Frame], episode: Episode) -> list[int]:
    """Those that the episode's two tracks were on at its peak."""
    at = _during(frames, episode.peak_s - 1, episode.peak_s + 1)
    counts = agreement([frames[index] for index in at], film.truth[at])
    return [
        counts[track].argmax().item() if counts[track : track + 1].any() else -1
        for track in (episode.track_a, episode.track_b)
    ]


def _visitors_tracked(film: Film, frames: Sequence[Frame]) -> int:
    """Visits in which a track lay on the visitor, and on no sheep, for a second or more."""
    camera, count = Camera.over(film.life.scenario, film.life.layout), 0
    for visit in film.life.visits:
        seconds = 0.0
        for index in _during(frames, visit.start_s, visit.end_s):
            frame, at = frames[index], visit.position(frames[index].time_s)
            point = camera.project(np.array([at.real, at.imag, 0.45]))
            on_visitor = ((frame.boxes[:, :2] < point) & (point < frame.boxes[:, 2:])).all(1)
            on_sheep = overlap(frame.boxes, film.truth[index]).max(1, initial=0) > 0.25
            seconds += (frame.end_s - frame.start_s) * (on_visitor & ~on_sheep).any()
        count += seconds >= 1
    return count
