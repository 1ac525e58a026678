"""Choosing between the two sides of inference."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import cached

from penwatch.errors import PenwatchError
from penwatch.inference.model import Model
from penwatch.inference.repository import SHIPPED_MODELS, versions

if TYPE_CHECKING:
    from penwatch.runtime.transport import Tls


@dataclass(frozen=True)
class ModelSource:
    """A Triton server if one is named, else a repository folder, else the shipped models."""

    repository: Path | None = None
    triton: str | None = None
    tls: Tls | None = None
    cached: bool = False  # what is compiled is kept on disk, for the next process

    def open(self, name: str, version: int = 0, *, steady_shape: bool = False) -> Model:
        """Set `steady_shape` when nearly every input will have the same shape, as in a video."""
        if self.triton:
            return self.shelf()(name, version)
        from penwatch.inference.local import LocalModel

        folder = (self.repository or SHIPPED_MODELS) / name
        if not (versions(folder) or (folder / "manifest.json").is_file()):
            # This may be told to a client, who has no business with the server's paths.
            raise PenwatchError(f"the model repository holds no model {name!r}")
        if version and version not in versions(folder):
            raise PenwatchError(f"the model repository has no version {version} of {name}")
        return LocalModel(
            folder / str(version or ""), steady_shape=steady_shape, cached=self.cached
        )

    def shelf(self, *, steady_shape: bool = False) -> Callable[..., Model]:
        """`open`, doing so once for each model, however many threads ask together.

        On Triton, a later call for version 0 may give a newer version.
        """
        if url := self.triton:
            from penwatch.inference.triton import TritonVersions

            @cached({}, condition=threading.Condition())
            def served(name: str) -> TritonVersions:
                return TritonVersions(url, name, self.tls)

            return lambda name, version=0: served(name).open(version)

        @cached({}, condition=threading.Condition())
        def once(name: str, version: int) -> Model:
            return self.open(name, version, steady_shape=steady_shape)

        return lambda name, version=0: once(name, version)
