"""A detector's graph in FP16, with its box decoding left in FP32.

FP16 counts pixels beyond 512 in halves, and TensorRT takes its precision from the graph alone.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from penwatch.errors import PenwatchError

# These name their own output type, and a cast follows them.
SELF_TYPED = ("Cast", "Constant", "ConstantOfShape", "Range")


def halve(model: onnx.ModelProto) -> None:
    """In place: each convolution and all that leads to one. Inputs and outputs stay as they are."""
    graph, typed = model.graph, onnx.shape_inference.infer_shapes(model).graph
    weights = {each.name: each for each in graph.initializer if each.data_type == TensorProto.FLOAT}
    floats = set(weights) | {
        value.name
        for value in (*typed.input, *typed.value_info, *typed.output)
        if value.type.tensor_type.elem_type == TensorProto.FLOAT
    }

    def data_inputs(node: onnx.NodeProto) -> set[str]:
        """The scales of a Resize are FP32 whatever it resizes."""
        return floats.intersection(node.input[:1] if node.op_type == "Resize" else node.input)

    halved, wanted = set[str](), set[str]()
    for node in reversed(graph.node):
        if node.op_type == "Conv" or (wanted & {*node.output} and node.op_type not in SELF_TYPED):
            halved |= floats.intersection(node.output)
            wanted |= data_inputs(node)

    nodes, made = [], set[str]()
    for node in graph.node:
        if halved.intersection(node.output):
            for name in sorted(data_inputs(node) - halved - made):
                made.add(name)
                if name in weights:
                    graph.initializer.append(_half_weights(weights[name]))
                else:
                    nodes.append(_cast(name, _half(name), TensorProto.FLOAT16))
            renamed, outputs = data_inputs(node), halved.intersection(node.output)
            node.input[:] = [_half(name) if name in renamed else name for name in node.input]
            node.output[:] = [_half(name) if name in outputs else name for name in node.output]
            nodes += [
                node,
                *(_cast(_half(name), name, TensorProto.FLOAT) for name in sorted(outputs)),
            ]
        else:
            nodes.append(node)
    _keep_what_is_used(graph, nodes)


def _half(name: str) -> str:
    return f"{name}/half"


def _cast(source: str, result: str, kind: int) -> onnx.NodeProto:
    return helper.make_node("Cast", [source], [result], name=f"{result}/cast", to=kind)


def _half_weights(tensor: TensorProto) -> TensorProto:
    values = numpy_helper.to_array(tensor)
    if np.abs(values).max(initial=0) > np.finfo(np.float16).max:
        raise PenwatchError(f"the weights {tensor.name} are too large for FP16")
    return numpy_helper.from_array(values.astype(np.float16), _half(tensor.name))


def _keep_what_is_used(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    used, kept = {output.name for output in graph.output}, []
    for node in reversed(nodes):
        if used.intersection(node.output):
            used.update(node.input)
            kept.append(node)
    weights = [tensor for tensor in graph.initializer if tensor.name in used]
    graph.CopyFrom(helper.make_graph(kept[::-1], graph.name, graph.input, graph.output, weights))
