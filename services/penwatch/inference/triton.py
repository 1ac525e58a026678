"""Models on a Triton server, and the configuration that Triton needs for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import tritonclient.grpc as triton
from google.protobuf import text_format
from numpy.typing import NDArray
from tritonclient.grpc import model_config_pb2
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from penwatch.errors import UnavailableError
from penwatch.inference.model import Manifest

MANIFEST_KEY = "penwatch_manifest"
DEADLINE_S = 30


class TritonModel:
    def __init__(self, url: str, name: str) -> None:
        self._url, self._name = url.removeprefix("grpc://"), name
        self._client = triton.InferenceServerClient(self._url)
        with self._explained():
            config = self._client.get_model_config(name, client_timeout=DEADLINE_S).config
        text = config.parameters[MANIFEST_KEY].string_value
        self.manifest = Manifest.from_json(text, f"The {MANIFEST_KEY} parameter of {name} at {url}")

    def infer(self, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        manifest = self.manifest
        tensor = triton.InferInput(
            manifest.input_name, batch.shape, np_to_triton_dtype(batch.dtype)
        )
        tensor.set_data_from_numpy(batch)
        with self._explained():
            result = self._client.infer(
                self._name, [tensor], str(manifest.version), client_timeout=DEADLINE_S
            )
        return {name: result.as_numpy(name) for name in manifest.outputs}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except InferenceServerException as error:
            reason = error.message()
            raise UnavailableError(
                f"Triton at {self._url} cannot run {self._name}: {reason}"
            ) from error


def triton_config(manifest: Manifest, backend: str = "onnxruntime") -> str:
    """The text of config.pbtxt, which carries the manifest to Triton's clients."""
    input_type = "TYPE_" + np_to_triton_dtype(np.dtype(manifest.input_type))
    config = model_config_pb2.ModelConfig(
        name=manifest.name,
        backend=backend,
        version_policy={"specific": {"versions": [manifest.version]}},
        max_batch_size=manifest.max_batch,
        input=[
            {"name": manifest.input_name, "data_type": input_type, "dims": manifest.input_shape}
        ],
        output=[
            {"name": name, "data_type": "TYPE_FP32", "dims": shape}
            for name, shape in manifest.outputs.items()
        ],
        dynamic_batching={},
        parameters={MANIFEST_KEY: {"string_value": manifest.to_json()}},
    )
    return text_format.MessageToString(config, use_short_repeated_primitives=True)
