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

from penwatch.errors import ModelChangedError, UnavailableError
from penwatch.inference.model import Manifest
from penwatch.runtime.connection import RECONNECTING
from penwatch.runtime.contract import MESSAGE_LIMIT
from penwatch.runtime.transport import Tls, target_of

MANIFEST_KEY = "penwatch_manifest"
DEADLINE_S = 30


class TritonModel:
    """With no `version`, it follows the server to a new one, and fails the call that finds out."""

    def __init__(self, url: str, name: str, version: int = 0, tls: Tls | None = None) -> None:
        self._url, self._name, self._pinned = target_of(url), name, bool(version)
        encrypted = tls.dials_encrypted(url) if tls else url.startswith("grpcs://")
        self._client = triton.InferenceServerClient(
            self._url,
            creds=(tls or Tls()).channel_credentials() if encrypted else None,
            channel_args=[MESSAGE_LIMIT, *RECONNECTING, ("grpc.lb_policy_name", "round_robin")],
        )
        self.manifest = self._served_manifest()
        if version not in (0, self.manifest.version):
            raise UnavailableError(
                f"Triton at {self._url} serves version"
                f" {self.manifest.version} of {name}, not {version}"
            )

    def _served_manifest(self) -> Manifest:
        with self._explained():
            config = self._client.get_model_config(self._name, client_timeout=DEADLINE_S).config
        text = config.parameters[MANIFEST_KEY].string_value
        return Manifest.from_json(
            text, f"The {MANIFEST_KEY} parameter of {self._name} at {self._url}"
        )

    def infer(self, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        manifest = self.manifest
        tensor = triton.InferInput(
            manifest.input_name, batch.shape, np_to_triton_dtype(batch.dtype)
        )
        tensor.set_data_from_numpy(batch)
        try:
            with self._explained():
                result = self._client.infer(
                    self._name, [tensor], str(manifest.version), client_timeout=DEADLINE_S
                )
        except UnavailableError:
            if not self._pinned and (served := self._served_manifest()) != manifest:
                self.manifest = served
                raise ModelChangedError(
                    f"Triton now serves version {served.version} of {self._name}"
                ) from None
            raise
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
