"""Choosing between the two sides of inference."""

from dataclasses import dataclass
from pathlib import Path

from penwatch.inference.model import Model
from penwatch.inference.repository import SHIPPED_MODELS


@dataclass(frozen=True)
class ModelSource:
    """A Triton server if one is named, else a repository folder, else the shipped models."""

    repository: Path | None = None
    triton: str | None = None

    def open(self, name: str, *, steady_shape: bool = False) -> Model:
        """Set `steady_shape` when nearly every input will have the same shape, as in a video."""
        if self.triton:
            from penwatch.inference.triton import TritonModel

            return TritonModel(self.triton, name)
        from penwatch.inference.local import LocalModel

        return LocalModel((self.repository or SHIPPED_MODELS) / name, steady_shape=steady_shape)
