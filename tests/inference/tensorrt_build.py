"""Run in TensorRT's own environment: parse a graph, build its engine, and print what was found.

The arguments are the graph, and the least, the usual and the most shape, as config.pbtxt has them.
"""

import json
import sys
from collections import Counter

import tensorrt_rtx_libs  # noqa: F401

# isort: split
import tensorrt_rtx_bindings as trt

graph, *profile_shapes = sys.argv[1:]
logger = trt.Logger(trt.Logger.WARNING)
builder = trt.Builder(logger)
network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
parser = trt.OnnxParser(network, logger)
if not parser.parse_from_file(graph):
    sys.exit("\n".join(str(parser.get_error(n)) for n in range(parser.num_errors)))

names, shapes = zip(*(text.split(":") for text in profile_shapes), strict=True)
profile, config = builder.create_optimization_profile(), builder.create_builder_config()
profile.set_shape(names[0], *([int(side) for side in shape.split("x")] for shape in shapes))
config.add_optimization_profile(profile)
engine = builder.build_serialized_network(network, config)

layers = [network.get_layer(n) for n in range(network.num_layers)]
convolutions = [layer for layer in layers if layer.type == trt.LayerType.CONVOLUTION]
outputs = [network.get_output(n) for n in range(network.num_outputs)]
found = {
    "convolutions": Counter(layer.get_output(0).dtype.name for layer in convolutions),
    "outputs": {output.name: output.dtype.name for output in outputs},
    "engine_bytes": engine.nbytes if engine else 0,
}
print(json.dumps(found))
