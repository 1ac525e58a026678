"""An ONNX graph on this machine's CPU, through OpenVINO.

It imports nothing of Penwatch, so that Triton's Python backend can run the very same file.
"""

import sys
import threading
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

# Importing OpenVINO's converter sends a usage event. Marked as missing, it is skipped.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
import openvino  # noqa: E402

if TYPE_CHECKING:
    from penwatch.inference.compiled import CompiledCache

SHAPES_KEPT = 8
MACHINE = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
# OpenVINO's bindings initialise on first use, and deadlock if two threads get there together.
_SET_UP = threading.Lock()


class Engine:
    """Each call runs on one core: callers in parallel get more done than one call spread wide.

    With `reduced_precision`, a CPU that has bfloat16 uses it. With `steady_shape`, the graph is
    compiled for each input shape that it meets, which takes a moment and makes each call faster.
    """

    def __init__(
        self,
        graph: Path,
        *,
        reduced_precision: bool,
        steady_shape: bool,
        callers: int = 1,
        cache: "CompiledCache | None" = None,
    ) -> None:
        self._steady_shape, self._cache = steady_shape, cache
        self._core = openvino.Core()
        self._graph = lru_cache(partial(self._core.read_model, graph))
        # A faulty graph is refused now. One that has been compiled before may never need reading.
        if not (cache and cache.has_any()):
            self._graph()
        self._settings: dict[str, Any] = {
            "NUM_STREAMS": callers,
            "INFERENCE_NUM_THREADS": callers,
            "ENABLE_CPU_PINNING": False,
        }
        if not reduced_precision or "BF16" not in self._core.get_property(
            "CPU", "OPTIMIZATION_CAPABILITIES"
        ):
            self._settings["INFERENCE_PRECISION_HINT"] = "f32"
        self._compiled = lru_cache(SHAPES_KEPT)(self._compile)
        self._compiling, self._has_run = threading.Lock(), False

    def infer(self, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        with self._compiling:
            compiled, idle = self._compiled(batch.shape if self._steady_shape else None)
            request = idle.pop() if idle else compiled.create_infer_request()
            if not self._has_run:
                with _SET_UP:
                    request.infer([batch], share_inputs=True)
                self._has_run = True
        results = request.infer([batch], share_inputs=True)
        idle.append(request)
        return {output.any_name: values for output, values in results.items()}

    def _compile(self, shape: tuple[int, ...] | None) -> tuple[Any, list[Any]]:
        core, cache = self._core, self._cache
        # What is compiled for one processor or release may not suit another.
        machine = (core.get_property("CPU", name) for name in MACHINE)
        key = repr((openvino.get_version(), *machine, self._settings, shape))
        if cache and (kept := cache.get(key)):
            return core.import_model(kept, "CPU", self._settings), []
        graph = self._graph().clone()
        if shape:
            graph.reshape(list(shape))
        compiled = core.compile_model(graph, "CPU", self._settings)
        if cache:
            cache.put(key, compiled.export_model().getvalue())
        return compiled, []
