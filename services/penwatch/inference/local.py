"""Models from a folder in Triton's layout, run in this process."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from penwatch.errors import PenwatchError
from penwatch.inference.compiled import CompiledCache
from penwatch.inference.engine import Engine
from penwatch.inference.model import PARALLEL_CALLS
from penwatch.inference.repository import newest_version, read_manifest


class LocalModel:
    def __init__(self, folder: Path, *, steady_shape: bool = False, cached: bool = False) -> None:
        version = newest_version(folder)
        self.manifest = read_manifest(version)
        try:
            self._engine = Engine(
                version / "model.onnx",
                reduced_precision=self.manifest.reduced_precision,
                steady_shape=steady_shape,
                callers=PARALLEL_CALLS,
                cache=CompiledCache(version / "model.onnx") if cached else None,
            )
        except (RuntimeError, OSError) as error:
            raise PenwatchError(f"{version / 'model.onnx'} is not a readable ONNX model") from error

    def infer(self, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        return self._engine.infer(batch)
