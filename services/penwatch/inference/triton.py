"""Models on a Triton server, whose replicas may be part of the way through an upgrade."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import tritonclient.grpc as triton
from numpy.typing import NDArray
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from penwatch.errors import ModelChangedError, UnavailableError
from penwatch.inference.model import Manifest
from penwatch.inference.triton_config import carried_manifests
from penwatch.runtime.connection import RECONNECTING
from penwatch.runtime.contract import MESSAGE_LIMIT
from penwatch.runtime.trace import trace
from penwatch.runtime.transport import Tls, target_of

DEADLINE_S, CONFIG_DEADLINE_S, LOOK_EVERY_S = 30, 5, 10
# Calls go to the replicas in turn, so this many in a row reach them all.
MOST_REPLICAS = 32
TRY_ANOTHER = ("StatusCode.NOT_FOUND", "StatusCode.UNAVAILABLE")


class TritonVersions:
    """The versions of one model. Version 0 stands for the newest that every replica serves."""

    def __init__(self, url: str, name: str, tls: Tls | None = None) -> None:
        self._url, self._name = target_of(url), name
        encrypted = tls.dials_encrypted(url) if tls else url.startswith("grpcs://")
        self._client = triton.InferenceServerClient(
            self._url,
            creds=(tls or Tls()).channel_credentials() if encrypted else None,
            channel_args=[MESSAGE_LIMIT, *RECONNECTING, ("grpc.lb_policy_name", "round_robin")],
        )
        self._served: dict[int, Manifest] = {}
        self._looked_s = 0.0

    def open(self, version: int = 0) -> TritonModel:
        if version not in self._served:
            self._survey(version)
        elif not version and time.monotonic() - self._looked_s > LOOK_EVERY_S:
            self._looked_s = time.monotonic()
            with suppress(UnavailableError):
                if max(self._ask()) != self._served[0].version:
                    self._survey()
        return TritonModel(self, self._served[version], pinned=bool(version))

    def infer(self, model: TritonModel, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        manifest, version = model.manifest, model.manifest.version
        if_gone = UnavailableError if model.pinned else ModelChangedError
        if version not in self._served:
            self._survey(version, if_gone)
        tensor = triton.InferInput(
            manifest.input_name, batch.shape, np_to_triton_dtype(batch.dtype)
        )
        tensor.set_data_from_numpy(batch)
        request_id = trace.get().request_id
        call = partial(
            self._client.infer, self._name, [tensor], str(version), request_id=request_id
        )
        try:
            result = self._on_any_replica(call, DEADLINE_S)
        except UnavailableError:
            self._survey(version, if_gone)
            raise
        return {name: result.as_numpy(name) for name in manifest.outputs}

    def _survey(self, needed: int = 0, if_gone: type[Exception] = UnavailableError) -> None:
        answers = [self._ask() for _ in range(MOST_REPLICAS)]
        served = {number: manifest for answer in answers for number, manifest in answer.items()}
        # While no version is on every replica, the one in use stays.
        staying = {self._served[0].version} & served.keys() if self._served else set()
        newest = max(set(served).intersection(*answers) or staying or served)
        self._served, self._looked_s = served | {0: served[newest]}, time.monotonic()
        if needed and needed not in served:
            numbers = " and ".join(map(str, sorted(served)))
            raise if_gone(
                f"Triton at {self._url} serves version {numbers} of {self._name}, not {needed}"
            )

    def _ask(self) -> dict[int, Manifest]:
        call = partial(self._client.get_model_config, self._name)
        config = self._on_any_replica(call, CONFIG_DEADLINE_S).config
        return carried_manifests(config.parameters, f"{self._name} at {self._url}")

    def _on_any_replica(self, call: Callable[..., Any], deadline_s: float) -> Any:
        """One that is stopping, or lacks the version, passes the call on to the next."""
        until_s = time.monotonic() + deadline_s
        for _ in range(MOST_REPLICAS):
            try:
                return call(client_timeout=deadline_s)
            except InferenceServerException as error:
                reason = error.message()
                if error.status() not in TRY_ANOTHER or time.monotonic() > until_s:
                    break
        raise UnavailableError(f"Triton at {self._url} cannot run {self._name}: {reason}")


@dataclass
class TritonModel:
    """One version, which never changes under its caller."""

    versions: TritonVersions
    manifest: Manifest
    pinned: bool

    def infer(self, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        return self.versions.infer(self, batch)
