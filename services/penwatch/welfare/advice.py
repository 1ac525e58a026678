"""The likely causes of what a report found, and what to check."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from penwatch.storage.rows import Minutes
from penwatch.v1.common_pb2 import CAUSE_FLOCK_RUNNING
from penwatch.v1.welfare_pb2 import VERDICT_ABNORMAL, Report
from penwatch.welfare.feedings import animals_at_once, judged_part
from penwatch.welfare.score import resting

MISSED_SHARE, FEEDER_FULL_SHARE = 0.3, 0.7
MANY_FIGHTS_POINTS, FEWEST_FIGHTS = 70, 3
RESTING_NEEDS_S = 2 * 3600
LITTLE_LYING, SELDOM_TOGETHER = 0.25, 0.1
MANY_FLAGGED, FEWEST_FLAGGED = 0.3, 3
RUNS_AN_HOUR, FEWEST_RUNS = 1, 3


def advise(
    report: Report, minutes: Minutes, feedings: Sequence[range], say: Callable[[float], str]
) -> Iterator[str]:
    if any(place.still_down for place in report.downed):
        yield "An animal that stays down may be cast or dead: go and look now."
    verdicts = [animal.verdict for animal in report.animals if animal.verdict]
    if (flagged := verdicts.count(VERDICT_ABNORMAL)) >= max(
        FEWEST_FLAGGED, MANY_FLAGGED * len(verdicts)
    ):
        yield (
            f"{flagged} of {len(verdicts)} animals are flagged: look for a shared cause,"
            " such as feed, water or infection."
        )
    yield from _on_feeding(report, minutes, feedings, say)
    yield from _on_fights(report)
    if rest := resting(minutes, feedings, RESTING_NEEDS_S):
        lying, together = rest
        if lying < LITTLE_LYING:
            yield (
                f"They lay only {lying:.0%} of the time: check for wet bedding,"
                " heat, and too little lying space."
            )
        elif together < SELDOM_TOGETHER:
            yield (
                f"They lay down together only {together:.0%} of the time: the density may"
                " be too high for all to lie at once."
            )
    runs = sum(each.cause == CAUSE_FLOCK_RUNNING for each in report.disturbances) - len(feedings)
    if runs >= max(FEWEST_RUNS, RUNS_AN_HOUR * report.observed_s / 3600):
        yield f"The whole flock ran {runs} times: check for dogs, people or noise."


def _on_feeding(
    report: Report, minutes: Minutes, feedings: Sequence[range], say: Callable[[float], str]
) -> Iterator[str]:
    seen, eating = animals_at_once(minutes)
    shares, peaks = eating / np.maximum(seen, 1e-9), []
    for feeding in feedings:
        if (peak := shares[judged_part(minutes.pen, feeding)].max(initial=0)) < MISSED_SHARE:
            due = say(60 * feeding.start)
            yield f"Few came to the feeding due at {due}: check that feed was put out."
        else:
            peaks.append(peak)
    # Animals that are flagged for not eating say nothing about the room at the feeder.
    willing = 1 - sum(a.verdict == VERDICT_ABNORMAL for a in report.animals) / report.head_count / 2
    if peaks and max(peaks) < FEEDER_FULL_SHARE * willing:
        yield f"No more than {max(peaks):.0%} ate at once: there may be too little feeder space."


def _on_fights(report: Report) -> Iterator[str]:
    count = len(report.episodes)
    points = next((part.score for part in report.parts if part.name == "aggression"), 100)
    if count < FEWEST_FIGHTS or points >= MANY_FIGHTS_POINTS:
        return
    at_feed = sum(
        any(f.start_s <= e.start_s < f.end_s for f in report.feedings) for e in report.episodes
    )
    bully = max(report.animals, key=lambda animal: animal.fights_given)
    if bully.identity_confidence > 0.5 and bully.fights_given >= max(FEWEST_FIGHTS, count / 2):
        yield (
            f"Animal {bully.track_id} probably began {bully.fights_given} of"
            f" {count} fights: consider moving it."
        )
    elif 2 * at_feed > count:
        yield (
            f"{at_feed} of {count} fights were at feeding time: there may"
            " be too little feeder space."
        )
    else:
        yield (
            f"{count - at_feed} of {count} fights were outside feedings: the density may be"
            " too high, or the group newly mixed."
        )
