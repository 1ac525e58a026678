"""The decision tree that calls an animal's feeding normal or abnormal, kept as readable JSON.

A node is either {"verdict": "normal" or "abnormal"} or
{"feature": NAME, "threshold": NUMBER, "at_most": NODE, "above": NODE}.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from penwatch.welfare.feedings import FEATURES

SHIPPED_TREE = Path(__file__).with_name("tree.json")
Tree = dict[str, Any]


def load_tree(path: Path = SHIPPED_TREE) -> Tree:
    tree: Tree = json.loads(path.read_text())
    return tree


def is_abnormal(tree: Tree, features: Sequence[float]) -> bool:
    while "verdict" not in tree:
        value = features[FEATURES.index(tree["feature"])]
        tree = tree["at_most" if value <= tree["threshold"] else "above"]
    return bool(tree["verdict"] == "abnormal")
