"""Triton's probe: one inference on each model. Triton itself stays ready after a CUDA error.

It uses only the standard library, which NVIDIA's image is sure to have.
"""

import json
import math
import sys
from http.client import HTTPConnection

# For the sides that a model leaves open: a usual camera's, which TensorRT's profile covers.
PICTURE = (384, 640)
ITEM_BYTES = {"UINT8": 1, "FP16": 2, "FP32": 4}
triton = HTTPConnection("127.0.0.1", 8000)


def ask(path, body=None, headers=None):
    triton.request("GET" if body is None else "POST", f"/v2/{path}", body, headers or {})
    response = triton.getresponse()
    content = response.read()
    if response.status != 200:
        sys.exit(f"{path}: {response.status} {content.decode(errors='replace')}")
    return content


def infer(name):
    (given,) = json.loads(ask(f"models/{name}"))["inputs"]
    sides = iter(PICTURE)
    shape = [1, *(next(sides) if side < 0 else side for side in given["shape"][1:])]
    zeros = bytes(math.prod(shape) * ITEM_BYTES[given["datatype"]])
    tensor = given | {"shape": shape, "parameters": {"binary_data_size": len(zeros)}}
    head = json.dumps({"inputs": [tensor], "parameters": {"binary_data_output": True}}).encode()
    ask(f"models/{name}/infer", head + zeros, {"Inference-Header-Content-Length": len(head)})


try:
    ask("health/ready")
    names = {model["name"] for model in json.loads(ask("repository/index", b'{"ready": true}'))}
    for name in names or sys.exit("the model repository is empty"):
        infer(name)
except OSError as error:
    sys.exit(f"Triton does not answer: {error}")
