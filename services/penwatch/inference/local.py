"""Models from a folder in Triton's layout, run in this process."""

import platform
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from penwatch.errors import PenwatchError
from penwatch.inference.compiled import CompiledCache
from penwatch.inference.engine import Engine
from penwatch.inference.model import INT8_GRAPH, PARALLEL_CALLS
from penwatch.inference.repository import newest_version, read_manifest

# INT8 has been measured only there.
TAKES_INT8 = platform.machine() == "x86_64"


class LocalModel:
    def __init__(self, folder: Path, *, steady_shape: bool = False, cached: bool = False) -> None:
        version = newest_version(folder)
        self.manifest = read_manifest(version)
        is_int8 = TAKES_INT8 and (version / INT8_GRAPH).exists()
        graph = version / (INT8_GRAPH if is_int8 else "model.onnx")
        try:
            self._engine = Engine(
                graph,
                reduced_precision=self.manifest.reduced_precision and not is_int8,
                steady_shape=steady_shape,
                callers=PARALLEL_CALLS,
                cache=CompiledCache(graph) if cached else None,
            )
        except (RuntimeError, OSError) as error:
            raise PenwatchError(f"{graph} is not a readable ONNX model") from error

    def infer(self, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        return self._engine.infer(batch)
