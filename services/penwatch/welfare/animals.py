"""Each animal's totals, and its verdict from the feedings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import EATING, LYING, STATES
from penwatch.storage.rows import Minutes, by_activity
from penwatch.v1 import welfare_pb2
from penwatch.v1.common_pb2 import Episode
from penwatch.welfare.feedings import FEWEST_ANIMALS, compare
from penwatch.welfare.tree import Tree, is_abnormal

EVEN_ODDS = np.log(2)


@dataclass(frozen=True)
class Roster:
    """Every track, in the order in which they appeared, and the track of each stored row."""

    keys: list[tuple[str, int]]
    of_row: NDArray[np.int64]

    @classmethod
    def of(cls, rows: NDArray[Any]) -> "Roster":
        numbers: dict[tuple[str, int], int] = {}
        of_row = [
            numbers.setdefault(key, len(numbers)) for key in rows[["run_id", "track_id"]].tolist()
        ]
        return cls(list(numbers), np.array(of_row, np.int64))


def budget(seconds: NDArray[np.float64]) -> welfare_pb2.Budget:
    return welfare_pb2.Budget(**{f"{state}_s": s for state, s in zip(STATES, seconds, strict=True)})


def describe_animals(
    rows: NDArray[Any], roster: Roster, episodes: Sequence[tuple[str, Episode]]
) -> list[welfare_pb2.Animal]:
    totals = np.zeros((len(roster.keys), len(STATES) + 2))
    np.add.at(
        totals,
        roster.of_row,
        np.c_[by_activity(rows, "s"), rows["distance_px"], rows["distance_body_lengths"]],
    )
    doubts = np.bincount(roster.of_row, rows["identity_doubt"], len(roster.keys))
    fights = Counter((run, track) for run, e in episodes for track in (e.track_a, e.track_b))
    return [
        welfare_pb2.Animal(
            run_id=run,
            track_id=track,
            budget=budget(total[:-2]),
            distance_px=total[-2],
            distance_body_lengths=total[-1],
            fights=fights[run, track],
            identity_confidence=np.exp(-doubt),
        )
        for (run, track), total, doubt in zip(roster.keys, totals, doubts, strict=True)
    ]


def judge_animals(
    animals: Sequence[welfare_pb2.Animal],
    minutes: Minutes,
    roster: Roster,
    feedings: Sequence[range],
    tree: Tree,
) -> None:
    """Set verdicts and reasons. Abnormal takes at least half of an animal's judged feedings.

    Feedings from before a track probably changed animals are not held against it.
    """
    findings: dict[int, list[tuple[float, bool, str]]] = defaultdict(list)
    rows = minutes.animals
    for feeding in feedings:
        if group := compare(minutes, roster.of_row, feeding):
            doubts = np.bincount(
                roster.of_row, rows["identity_doubt"] * (rows["minute"] < feeding.start)
            )
            for animal, features, own, mates in zip(
                group.animals, group.features, group.shares, group.mates, strict=True
            ):
                abnormal = is_abnormal(tree, features.tolist())
                kept = [f for f in findings[int(animal)] if doubts[animal] - f[0] < EVEN_ODDS]
                findings[int(animal)] = [
                    *kept,
                    (doubts[animal], abnormal, _reason(own, mates, abnormal)),
                ]
    for index, animal in enumerate(animals):
        if not (found := findings.get(index)):
            animal.reason = (
                "not seen enough during a feeding"
                if findings
                else f"fewer than {FEWEST_ANIMALS} animals were seen through a feeding"
            )
            continue
        abnormal = 2 * sum(flag for _, flag, _ in found) >= len(found)
        reasons = [reason for _, flag, reason in found if flag == abnormal]
        animal.verdict = welfare_pb2.VERDICT_ABNORMAL if abnormal else welfare_pb2.VERDICT_NORMAL
        animal.reason = reasons[-1] + f" (like this in {len(reasons)} of {len(found)} feedings)" * (
            len(found) > 1
        )


def _reason(own: NDArray[np.float64], mates: NDArray[np.float64], abnormal: bool) -> str:
    reason = f"ate {own[EATING]:.0%} of the feeding; pen-mates {mates[EATING]:.0%}"
    if abnormal and own[LYING] - mates[LYING] > 0.2:
        reason += f". Lay {own[LYING]:.0%} of it; pen-mates {mates[LYING]:.0%}"
    if abnormal and own[3] > 1.5 * mates[3] + 1:
        reason += f". Walked {own[3]:.0f} body lengths a minute; pen-mates {mates[3]:.0f}"
    return reason
