"""Wrapping another detector's ONNX graph so that it takes and gives what Penwatch's own do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from penwatch.activity import ACTIVITIES
from penwatch.errors import PenwatchError
from penwatch.inference.model import detector_manifest
from penwatch.training.classes import AGGRESSION, IGNORE, SHEEP, ClassMap, kind_of
from penwatch.training.publish import Candidate

# yolov5: rows of centre, size, objectness and class scores. yolov8: columns of centre, size and
# class scores. end-to-end: rows of corners, score and class number.
Layout = Literal["yolov5", "yolov8", "end-to-end"]
OLDEST_OPSET = 11
MOST_CLASSES = 10_000


@dataclass(frozen=True)
class Foreign:
    """A graph whose input is (1, 3, height, width) RGB in 0..1. `size` is width and height."""

    graph: onnx.ModelProto
    size: tuple[int, int]
    layout: Layout
    class_count: int | None
    names: dict[int, str]
    letterbox: bool


def class_kinds(foreign: Foreign, classes: ClassMap) -> list[int]:
    """What each class means. One that is neither understood nor mapped is ignored."""
    count, names = foreign.class_count, foreign.names
    if names and count not in (None, len(names)):
        raise PenwatchError(f"the model has {count} classes, but {len(names)} names were given")
    count = count or len(names) or MOST_CLASSES
    known = {*map(str, range(count)), *(name.casefold() for name in names.values())}
    if strange := [name for name in classes if name not in known]:
        raise PenwatchError(
            f"the model has no class {strange[0]!r}; "
            + (
                "it has " + ", ".join(names.values())
                if names
                else "its classes have no names, so give numbers from 0, or --names FILE"
            )
        )
    kinds = [
        classes.get(str(number), kind_of(names.get(number, ""), classes)) for number in range(count)
    ]
    if not any(kind is not None and kind <= SHEEP for kind in kinds):
        raise PenwatchError(
            "none of the model's classes is known to be a sheep; say which with --class NAME=sheep"
            " or --class NUMBER=sheep, or give their names with --names FILE"
        )
    return [IGNORE if kind is None else kind for kind in kinds]


def wrapped(foreign: Foreign, kinds: Sequence[int], name: str, origin: str) -> Candidate:
    model = onnx.compose.add_prefix(foreign.graph, "foreign/")
    (source,), result = inputs_of(model), model.graph.output[0].name
    before, after = _Nodes("before"), _Nodes("after")
    floats = before.add("Cast", "pictures", to=TensorProto.FLOAT)
    planes = before.add("Transpose", before.add("Div", floats, np.float32(255)), perm=[0, 3, 1, 2])
    before.add("Cast", planes, to=source.type.tensor_type.elem_type, output=source.name)
    _decode(after, result, foreign.layout, np.array(kinds))

    manifest = detector_manifest(
        name,
        foreign.size,
        {"letterbox": int(foreign.letterbox)},
        has_fights=AGGRESSION in kinds,
        classes=[activity for kind, activity in enumerate(ACTIVITIES) if kind in kinds],
        trained_on=f"Unknown: imported from {origin}.",
        standing="Imported, and not checked by Penwatch.",
    )
    graph = helper.make_graph(
        [*before.nodes, *model.graph.node, *after.nodes],
        name,
        [
            helper.make_tensor_value_info(
                "pictures", TensorProto.UINT8, ["batch", *manifest.input_shape]
            )
        ],
        [
            helper.make_tensor_value_info(output, TensorProto.FLOAT, ["batch", shape[0], "cells"])
            for output, shape in manifest.outputs.items()
        ],
        model.graph.initializer,
    )
    whole = helper.make_model(
        graph,
        opset_imports=model.opset_import,
        ir_version=max(model.ir_version, 4),
        functions=model.functions,
    )
    # Its boxes are worked out in pixels, which bfloat16 would round to the nearest four.
    return Candidate(whole, replace(manifest, max_batch=1, reduced_precision=False))


def inputs_of(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """Old exporters list the weights as inputs too."""
    weights = {tensor.name for tensor in model.graph.initializer}
    return [tensor for tensor in model.graph.input if tensor.name not in weights]


class _Nodes:
    """Only operators that mean the same in every opset from OLDEST_OPSET on."""

    def __init__(self, prefix: str) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self._prefix = prefix

    def add(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        names = [
            value
            if isinstance(value, str)
            else self.add("Constant", value=numpy_helper.from_array(np.asarray(value)))
            for value in inputs
        ]
        output = output or f"{self._prefix}/{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output


def _decode(nodes: _Nodes, result: str, layout: Layout, kinds: np.ndarray) -> None:
    """As in those detectors' own code, a row counts only for its best class."""
    add = nodes.add
    rows = add("Cast", result, to=TensorProto.FLOAT)
    if layout == "yolov8":
        rows = add("Transpose", rows, perm=[0, 2, 1])

    def columns(start: int, count: int) -> str:
        return add("Gather", rows, np.arange(start, start + count), axis=2)

    if layout == "end-to-end":
        corners, score = columns(0, 4), columns(4, 1)
        number = add(
            "Clip",
            add("Gather", rows, np.int64(5), axis=2),
            np.float32(0),
            np.float32(len(kinds) - 1),
        )
        best = add("Cast", number, to=TensorProto.INT64)
    else:
        half = add("Mul", columns(2, 2), np.float32(0.5))
        corners = add(
            "Concat", add("Sub", columns(0, 2), half), add("Add", columns(0, 2), half), axis=2
        )
        scores = columns(5 if layout == "yolov5" else 4, len(kinds))
        best = add("ArgMax", scores, axis=2, keepdims=0)
        score = add("GatherElements", scores, add("ArgMax", scores, axis=2, keepdims=1), axis=2)
        score = add("Mul", score, columns(4, 1)) if layout == "yolov5" else score

    def of_best(table: np.ndarray) -> str:
        return add("Gather", table.astype(np.float32), best)

    tables = {
        "animals": [
            add("Mul", score, of_best(kinds[:, None] <= SHEEP)),
            of_best(kinds[:, None] == range(SHEEP)),
        ]
    }
    if AGGRESSION in kinds:
        tables["fights"] = [add("Mul", score, of_best(kinds[:, None] == AGGRESSION))]
    for output, parts in tables.items():
        add("Transpose", add("Concat", corners, *parts, axis=2), perm=[0, 2, 1], output=output)
