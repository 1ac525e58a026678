"""What a model is to the rest of Penwatch: a manifest, and a function from one tensor to some."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from penwatch.errors import PenwatchError

DETECTOR, SEQUENCE_MODEL = "ghost_yolo", "aggression_lstm"
# Digests of the pictures that a user trained a model on, so that none is ever scored.
TRAINED_PICTURES = "trained_pictures.txt"
PAPER_DETECTOR = "yolov4"
MODEL_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
CHECKPOINT = "detector.safetensors"
# Beside model.onnx, in a version whose detector loses nothing by it.
INT8_GRAPH = "int8.onnx"
MANIFEST_FORMAT = 1
# A detector with no fixed size takes sides that are multiples of this.
SIZE_STEP_PX = 32
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
PARALLEL_CALLS = min(CORES, 8)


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


def detector_manifest(
    name: str,
    size: tuple[int, int] | None,
    settings: dict[str, float],
    *,
    has_fights: bool,
    classes: Sequence[str],
    trained_on: str,
    standing: str,
) -> Manifest:
    """For a graph that takes pictures of `size`, as width and height, or else of any size."""
    return Manifest(
        name=name,
        version=0,
        input_name="pictures",
        input_type="uint8",
        input_shape=[*(size or (-1, -1))[::-1], 3],
        outputs={"animals": [8, -1]} | ({"fights": [5, -1]} if has_fights else {}),
        max_batch=16,
        reduced_precision=True,
        classes=list(classes),
        settings={"min_score": 0.4, "min_fight_score": 0.4, "merge_iou": 0.6} | settings,
        trained_on=trained_on,
        standing=standing,
    )


class Model(Protocol):
    manifest: Manifest

    def infer(self, batch: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Safe to call from several threads at once."""
