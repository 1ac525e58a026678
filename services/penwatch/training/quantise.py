"""A detector's graph with its dense convolutions in INT8.

Depthwise ones cost little and lose most, so they stay in floating point, as does box decoding.
"""

import copy
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from penwatch.inference.engine import Engine
from penwatch.ingest.detector import Detector
from penwatch.training.pens import simulated_pictures
from penwatch.training.publish import Candidate
from penwatch.trials.scenarios import FIRST_TRAINING_SEED
from penwatch.video.pictures import scaled

# Without VNNI, two products are added in 16 bits, which the eighth bit of a weight would overflow.
LARGEST_WEIGHT, LARGEST_INPUT = 63, 255
# Real pictures reach further than the simulated ones that the ranges are taken from.
HEADROOM, RANGE_PENS = 1.4, 8
Floats = NDArray[np.float32]


def with_int8(candidate: Candidate) -> Candidate:
    detector = Detector(candidate.open())
    batches = (
        detector.padded(scaled(each.pixels, detector.input_size(*each.pixels.shape[1::-1])))[None]
        for each in simulated_pictures(FIRST_TRAINING_SEED, RANGE_PENS)
    )
    return replace(candidate, int8_graph=quantised(candidate.graph, batches))


def quantised(model: onnx.ModelProto, batches: Iterable[NDArray[np.uint8]]) -> onnx.ModelProto:
    """`batches` are inputs like those that it will be given."""
    result = copy.deepcopy(model)
    graph, nodes = result.graph, []
    arrays = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    dense = [n for n in graph.node if _is_dense(n) and {*n.input[1:]} <= arrays.keys()]
    usual = _usual_values(model, sorted({node.input[0] for node in dense}), batches)
    rounded = set[str]()
    for node in graph.node:
        if node in dense:
            source = node.input[0]
            low, high, mean = usual[source]
            if source not in rounded:
                rounded.add(source)
                nodes += _round_input(source, low.min(), high.max(), arrays)
            node.input[0] = f"{source}/rounded"
            nodes.append(_round_weights(node, mean, arrays))
        nodes.append(node)
    used = {name for node in nodes for name in node.input}
    tensors = [numpy_helper.from_array(v, name) for name, v in arrays.items() if name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors))
    return result


def _is_dense(node: onnx.NodeProto) -> bool:
    return node.op_type == "Conv" and helper.get_node_attr_value(node, "group") == 1


def _usual_values(
    model: onnx.ModelProto, names: list[str], batches: Iterable[NDArray[np.uint8]]
) -> dict[str, Floats]:
    """For each tensor, its channels' least, greatest and mean values."""
    probe = copy.deepcopy(model)
    del probe.graph.output[:]
    for name in names:
        probe.graph.node.append(helper.make_node("Neg", [name], [f"{name}/negated"]))
        probe.graph.output.append(helper.make_empty_tensor_value_info(f"{name}/negated"))
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(probe, file.name)
        engine = Engine(Path(file.name), reduced_precision=False, steady_shape=False)
    seen, axes = {name: list[Floats]() for name in names}, (0, 2, 3)
    for outputs in map(engine.infer, batches):
        for name in names:
            x = -outputs[f"{name}/negated"]
            seen[name].append(np.stack([x.min(axes), x.max(axes), x.mean(axes)]))
    return {name: np.mean(rows, axis=0) for name, rows in seen.items()}


def _round_input(
    name: str, low: float, high: float, arrays: dict[str, NDArray[np.generic]]
) -> list[onnx.NodeProto]:
    # The picture's own bytes need no more room, and are kept exactly.
    low, high = HEADROOM * min(low, 0), min(HEADROOM * max(high, 1e-6), max(high, LARGEST_INPUT))
    step, grid = (high - low) / LARGEST_INPUT, [f"{name}/step", f"{name}/zero"]
    arrays.update(
        zip(grid, [np.array(step, "f4"), np.array(round(-low / step), "u1")], strict=True)
    )
    return [
        helper.make_node("QuantizeLinear", [name, *grid], [f"{name}/bytes"]),
        helper.make_node("DequantizeLinear", [f"{name}/bytes", *grid], [f"{name}/rounded"]),
    ]


def _round_weights(
    conv: onnx.NodeProto, mean: Floats, arrays: dict[str, NDArray[np.generic]]
) -> onnx.NodeProto:
    """The bias takes up what the rounding adds to a usual input."""
    name, weights = conv.output[0], np.asarray(arrays[conv.input[1]], np.float32)
    steps = np.abs(weights).max((1, 2, 3), keepdims=True).clip(1e-12) / LARGEST_WEIGHT
    whole = np.round(weights / steps)
    shift = np.einsum("oihw,i->o", weights - whole * steps, mean)
    arrays[f"{name}/bias"] = sum((arrays[bias] for bias in conv.input[2:]), shift)
    parts = {f"{name}/whole": whole.astype(np.int8), f"{name}/steps": steps.ravel()}
    arrays.update(parts)
    conv.input[1:] = [f"{name}/weights", f"{name}/bias"]
    return helper.make_node("DequantizeLinear", list(parts), [conv.input[1]], axis=0)
