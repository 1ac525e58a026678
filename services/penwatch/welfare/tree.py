"""The decision tree that calls an animal's feeding normal or abnormal, kept as readable JSON.

A node is either {"verdict": "normal" or "abnormal"} or
{"feature": NAME, "threshold": NUMBER, "at_most": NODE, "above": NODE}.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from penwatch.errors import PenwatchError
from penwatch.v1.common_pb2 import Pen
from penwatch.welfare.meals import FEATURES

SHIPPED_TREE = Path(__file__).with_name("tree.json")
MOST_BYTES, MOST_DEPTH = 65_536, 32
Tree = dict[str, Any]


def load_tree(path: Path = SHIPPED_TREE) -> Tree:
    if path.stat().st_size > MOST_BYTES:
        raise PenwatchError(f"{path} is too large for a tree; the limit is 64 KiB")
    return parse_tree(path.read_bytes(), str(path))


def tree_of(pen: Pen) -> Tree:
    return parse_tree(pen.tree, "the pen's tree") if pen.tree else load_tree()


def parse_tree(text: str | bytes, origin: str) -> Tree:
    try:
        tree: Tree = json.loads(text)
        _check(tree, MOST_DEPTH)
    except (ValueError, RecursionError) as error:
        raise PenwatchError(f"{origin} is not a decision tree: {error}") from error
    return tree


def _check(node: Any, depth_left: int) -> None:
    if node in ({"verdict": "normal"}, {"verdict": "abnormal"}):
        return
    if not depth_left:
        raise ValueError(f"it is more than {MOST_DEPTH} questions deep")
    if not isinstance(node, dict) or node.keys() != {"feature", "threshold", "at_most", "above"}:
        raise ValueError(
            "a node needs a verdict of normal or abnormal, or a feature,"
            " threshold, at_most and above"
        )
    if node["feature"] not in FEATURES:
        raise ValueError(f"{node['feature']!r} is not one of {', '.join(FEATURES)}")
    if type(node["threshold"]) not in (int, float) or not abs(node["threshold"]) < 1e9:
        raise ValueError(f"a threshold must be a number, not {node['threshold']!r}")
    _check(node["at_most"], depth_left - 1)
    _check(node["above"], depth_left - 1)


def is_abnormal(tree: Tree, features: Sequence[float]) -> bool:
    while "verdict" not in tree:
        value = features[FEATURES.index(tree["feature"])]
        tree = tree["at_most" if value <= tree["threshold"] else "above"]
    return bool(tree["verdict"] == "abnormal")


def drawn(tree: Tree) -> str:
    return "\n".join(_lines(tree))


def _lines(tree: Tree) -> Iterator[str]:
    yield tree.get("verdict") or tree["feature"]
    if "verdict" not in tree:
        for side, fork, stem in (("at_most", "├─", "│ "), ("above", "└─", "  ")):
            first, *rest = _lines(tree[side])
            yield f"{fork} {side.replace('_', ' ')} {tree['threshold']:g}: {first}"
            yield from (f"{stem} {line}" for line in rest)
