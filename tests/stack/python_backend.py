"""Stands in for the onnxruntime backend, in the Triton build that has only the Python backend."""

import json
from pathlib import Path

import triton_python_backend_utils as triton
from engine import Engine


class TritonPythonModel:
    def initialize(self, arguments):
        version = Path(arguments["model_repository"]) / arguments["model_version"]
        self.manifest = json.loads((version / "manifest.json").read_text())
        self.engine = Engine(
            version / "model.onnx",
            reduced_precision=self.manifest["reduced_precision"],
            steady_shape=-1 in self.manifest["input_shape"],
        )

    def execute(self, requests):
        responses = []
        for request in requests:
            batch = triton.get_input_tensor_by_name(request, self.manifest["input_name"]).as_numpy()
            tensors = [triton.Tensor(*output) for output in self.engine.infer(batch).items()]
            responses.append(triton.InferenceResponse(tensors))
        return responses
