"""Each track's verdict and its reason."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from penwatch.storage.rows import Minutes
from penwatch.v1.welfare_pb2 import VERDICT_ABNORMAL, VERDICT_NORMAL, Report, Span
from penwatch.welfare.feedings import JUDGED_MINUTES
from penwatch.welfare.hours import BLOCK_MINUTES, FEWEST_BLOCKS, last_hours
from penwatch.welfare.meals import FEWEST_ANIMALS, Meal, meals_at
from penwatch.welfare.roster import Roster
from penwatch.welfare.tree import Tree, is_abnormal

# An animal that fell ill today is not excused by last week.
RECENT_MEALS = 4
# A pen is judged hundreds of times a week, so a flag that wakes somebody must be rarer by chance.
STRIKING_EATING, STRIKING_LUCK = 0.4, 1e-4
# One long rest can fill an hour, which the test of chance does not allow for.
STRIKING_SEEN_S = 7200


class Finding(NamedTuple):
    abnormal: bool
    striking: bool
    reason: str
    span: Span


def judge_animals(
    report: Report,
    minutes: Minutes,
    roster: Roster,
    feedings: Sequence[range],
    tree: Tree,
    say: Callable[[float], str],
) -> None:
    """A track's verdict is that of its latest stretch that could be judged, and of no other."""
    animals = report.animals
    meals: dict[int, list[tuple[Meal, bool]]] = defaultdict(list)
    for feeding in feedings:
        for meal in meals_at(minutes, roster, feeding):
            abnormal = is_abnormal(tree, meal.features)
            meals[meal.stretch].append((meal, abnormal))
            animals[roster.track_of_stretch[meal.stretch]].meals.add(
                start_s=meal.start_s, features=meal.features, abnormal=abnormal
            )
    findings = defaultdict(
        list, {s: [_of_meals(each[-RECENT_MEALS:])] for s, each in meals.items()}
    )
    for hours in last_hours(minutes, roster):
        odd, span = bool(hours.odd.any()), Span(start_s=hours.start_s, end_s=hours.end_s)
        striking = odd and hours.luck <= STRIKING_LUCK and hours.seen_s >= STRIKING_SEEN_S
        findings[hours.stretch].append(Finding(odd, striking, hours.reason(), span))

    latest = {roster.track_of_stretch[stretch]: stretch for stretch in sorted(findings)}
    for track, animal in enumerate(animals):
        if track not in latest:
            animal.reason = _why_not(feedings, bool(meals))
            continue
        finding = max(findings[latest[track]], key=lambda f: (f.abnormal, f.striking))
        animal.verdict = VERDICT_ABNORMAL if finding.abnormal else VERDICT_NORMAL
        animal.reason, animal.striking = finding.reason, finding.striking
        if finding.abnormal:
            animal.flagged.CopyFrom(finding.span)
        earlier = np.count_nonzero(roster.track_of_stretch[: latest[track]] == track)
        judged, *later = animal.stretches[int(earlier) :]
        judged.judged = True
        if later:
            since = say(later[0].start_s)
            animal.reason += f" (from {since} this number may be another animal)"
    for place in (place for place in report.downed if place.still_down):
        animal = animals[roster.keys.index((place.run_id, place.track_id))]
        animal.verdict, animal.reason = VERDICT_ABNORMAL, place.reason
        animal.flagged.CopyFrom(Span(start_s=place.start_s, end_s=place.end_s))
        animal.striking = True


def _of_meals(meals: Sequence[tuple[Meal, bool]]) -> Finding:
    abnormal = 2 * sum(flag for _, flag in meals) >= len(meals)
    alike = [meal for meal, flag in meals if flag == abnormal]
    tally = f" (like this in {len(alike)} of {len(meals)} feedings)"
    last = alike[-1]
    return Finding(
        abnormal,
        abnormal and (len(alike) > 1 or last.features[0] <= STRIKING_EATING),
        last.reason(abnormal) + tally * (len(meals) > 1),
        Span(start_s=last.start_s, end_s=last.start_s + 60 * JUDGED_MINUTES),
    )


def _why_not(feedings: Sequence[range], any_meals: bool) -> str:
    if any_meals:
        return "not followed for long enough during a feeding"
    if feedings:
        return f"fewer than {FEWEST_ANIMALS} animals were seen to eat through a feeding"
    return (
        "with no feeding at a set time, it must be followed for"
        f" {FEWEST_BLOCKS * BLOCK_MINUTES} minutes"
    )
