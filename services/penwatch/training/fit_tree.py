"""Growing the welfare decision tree from simulated feedings."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from penwatch.simulator.kinds import Feeding
from penwatch.simulator.life import live
from penwatch.storage.rows import Minutes
from penwatch.trials.scenarios import (
    FIRST_TRAINING_SEED,
    FIRST_TUNING_SEED,
    in_parallel,
    varied_scenario,
)
from penwatch.trials.truth import agreement, tracks_without_pixels
from penwatch.v1.common_pb2 import Run
from penwatch.welfare.animals import Roster
from penwatch.welfare.feedings import FEATURES, compare, find_feedings
from penwatch.welfare.tally import pieces_by_minute, tally
from penwatch.welfare.tree import Tree, is_abnormal


def labelled_feeding(seed: int) -> NDArray[np.float64]:
    """A row for each track that the pipeline would judge: its FEATURES, then 1 if it is lame."""
    scenario = replace(
        varied_scenario(seed, 420), feeding=Feeding.TIMED, first_feeding_s=seed % 60 + 20
    )
    life = live(scenario)
    frames, truth = tracks_without_pixels(life, 5, 0.7)
    run = Run(id="run", width=scenario.size[0], height=scenario.size[1])
    parts = [tally(run, minute, pieces) for minute, pieces in pieces_by_minute(frames).items()]
    minutes = Minutes(
        np.concatenate([p.pen for p in parts]),
        np.concatenate([p.animals for p in parts]),
        parts[0].heat,
    )
    roster = Roster.of(minutes.animals)
    counts = agreement(frames, truth)
    lame = (counts @ (life.lameness > 0) > counts.sum(1) / 2)[[track for _, track in roster.keys]]
    groups = [
        compare(minutes, roster.of_row, feeding) for feeding in find_feedings(minutes, timed=True)
    ]
    rows = [np.c_[group.features, lame[group.animals]] for group in groups if group]
    return np.concatenate([np.zeros((0, len(FEATURES) + 1)), *rows])


def train_tree(path: Path, pens: int, report: Callable[[str], None]) -> None:
    rows, check = (
        np.concatenate(in_parallel(labelled_feeding, range(first, first + count)))
        for first, count in ((FIRST_TRAINING_SEED, pens), (FIRST_TUNING_SEED, max(pens // 4, 1)))
    )
    grower = DecisionTreeClassifier(
        max_depth=3, min_samples_leaf=5, ccp_alpha=0.002, random_state=0
    )
    tree = _as_data(grower.fit(rows[:, :-1], rows[:, -1]), 0)
    path.write_text(json.dumps(tree, indent=2) + "\n")
    flagged, lame = np.array([is_abnormal(tree, row) for row in check.tolist()]), check[:, -1] > 0
    report(
        f"On other pens: {flagged[lame].sum()} of {lame.sum()} lame and"
        f" {flagged[~lame].sum()} of {(~lame).sum()} healthy animals flagged"
    )


def _as_data(grown: DecisionTreeClassifier, node: int) -> Tree:
    nodes = grown.tree_
    if nodes.children_left[node] < 0:
        return {"verdict": "abnormal" if grown.classes_[nodes.value[node].argmax()] else "normal"}
    at_most, above = (
        _as_data(grown, side[node]) for side in (nodes.children_left, nodes.children_right)
    )
    if at_most == above:
        return above
    threshold = round(float(nodes.threshold[node]), 3)
    return {
        "feature": FEATURES[nodes.feature[node]],
        "threshold": threshold,
        "at_most": at_most,
        "above": above,
    }
