"""Growing the welfare decision tree, from a farm's labelled meals or from simulated ones."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from penwatch.boxes import Floats
from penwatch.errors import PenwatchError
from penwatch.inference.source import ModelSource
from penwatch.trials.illness import watched
from penwatch.trials.scenarios import FIRST_TRAINING_SEED, ailing, in_parallel
from penwatch.user_table import plain, read_table
from penwatch.welfare.meals import FEATURES
from penwatch.welfare.tree import Tree

LABELS = {"normal": 0, "healthy": 0, "0": 0, "abnormal": 1, "ill": 1, "1": 1}
FOLDS = 5


def read_meals(path: Path) -> Floats:
    """Rows of FEATURES, then 1 if abnormal. A row with an empty label is passed over."""
    rows = []
    for row in read_table(path, (*FEATURES, "label")):
        if label := plain(row.text("label")):
            if label not in LABELS:
                raise row.fault(f"the label must be normal or abnormal, not {row.text('label')!r}")
            rows.append([*map(row.number, FEATURES), LABELS[label]])
    return np.reshape(rows, (-1, len(FEATURES) + 1)).clip(-1e6, 1e6)


def simulated_meals(pens: int) -> Floats:
    return np.concatenate(
        in_parallel(_meals_of_pen, range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + 2 * pens, 2))
    )


def _meals_of_pen(seed: int) -> Floats:
    pen = watched(ailing(seed), ModelSource(), filmed=False)
    rows = [
        [*track.meals[-1].features, pen.animal_of(track.track_id, stretch) in pen.life.illness]
        for track in pen.report.animals
        for stretch in track.stretches
        if stretch.judged and track.meals
    ]
    return np.reshape(rows, (-1, len(FEATURES) + 1))


def grow_tree(meals: Floats, report: Callable[[str], None]) -> Tree:
    features, abnormal = meals[:, :-1], meals[:, -1] > 0
    counts = np.bincount(abnormal, minlength=2)
    if counts.min() < FOLDS:
        raise PenwatchError(
            f"a tree needs {FOLDS} rows of each label, and there are {counts[0]}"
            f" normal and {counts[1]} abnormal"
        )
    # A question must be worth a couple of rows, or a few mistaken labels would earn one.
    pruning = max(0.01, 2 / len(meals))
    grower = DecisionTreeClassifier(
        max_depth=3, min_samples_leaf=3, ccp_alpha=pruning, random_state=0
    )
    flagged = cross_val_predict(grower, features, abnormal, cv=StratifiedKFold(FOLDS))
    report(
        f"Cross-validated: {flagged[abnormal].sum()} of {counts[1]} abnormal and"
        f" {flagged[~abnormal].sum()} of {counts[0]} normal rows flagged."
    )
    return _as_data(grower.fit(features, abnormal), 0)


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
