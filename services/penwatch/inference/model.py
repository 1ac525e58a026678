"""What a model is to the rest of Penwatch: a manifest, and a function from one tensor to some."""

import json
import os
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from penwatch.errors import PenwatchError

DETECTOR, SEQUENCE_MODEL = "ghost_yolo", "aggression_lstm"
MANIFEST_FORMAT = 1
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
PARALLEL_CALLS = min(_CORES or 1, 8)


@dataclass(frozen=True)
class Manifest:
    """Shapes leave out the batch axis, and have -1 for a size that may vary."""

    name: str
    version: int
    input_name: str
    input_type: str
    input_shape: list[int]
    outputs: dict[str, list[int]]
    max_batch: int
    reduced_precision: bool
    classes: list[str]
    settings: dict[str, float]
    trained_on: str
    standing: str
    format: int = MANIFEST_FORMAT

    @classmethod
    def from_json(cls, text: str, origin: str) -> "Manifest":
        try:
            manifest = cls(**json.loads(text))
        except (ValueError, TypeError) as error:
            raise PenwatchError(f"{origin} is not a Penwatch model manifest: {error}") from error
        if manifest.format > MANIFEST_FORMAT:
            raise PenwatchError(f"{origin} was written by a newer Penwatch")
        return manifest

    @property
    def provenance(self) -> dict[str, Any]:
        """The fields of the Model message that goes with this model's results."""
        return {"name": self.name, "version": self.version, "standing": self.standing}

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(asdict(self), indent=indent)


class Model(Protocol):
    manifest: Manifest

    def infer(self, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Safe to call from several threads at once."""
