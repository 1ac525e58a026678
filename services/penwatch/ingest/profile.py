"""The detectors of one analysis: one for animals, and Ghost-YOLO for fights if that sees none."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from penwatch.errors import PenwatchError
from penwatch.inference.model import DETECTOR, MODEL_NAME, Model
from penwatch.ingest.detector import Detections, Detector
from penwatch.video.pictures import scaled


def check_model_name(name: str) -> None:
    if not re.fullmatch(MODEL_NAME, name):
        raise PenwatchError(f"{name[:80]!r} is not the name of a model")


class Profile:
    def __init__(self, open_model: Callable[[str], Model], name: str) -> None:
        check_model_name(name)
        self.detectors = [Detector(open_model(name))]
        if name != DETECTOR and "fights" not in self.detectors[0].manifest.outputs:
            self.detectors.append(Detector(open_model(DETECTOR)))

    def input_sizes(self, width: float, height: float) -> list[tuple[int, int]]:
        return [detector.input_size(width, height) for detector in self.detectors]

    def detect(
        self,
        pixels: NDArray[np.uint8],
        input_sizes: list[tuple[int, int]],
        source_size: tuple[int, int],
        min_score: float,
    ) -> Detections:
        """RGB at the largest of `input_sizes`."""
        found = [
            detector.detect(scaled(pixels, size), source_size, min_score)
            for detector, size in zip(self.detectors, input_sizes, strict=True)
        ]
        inference_ms = sum(each.inference_ms for each in found)
        return replace(found[0], fight_boxes=found[-1].fight_boxes, inference_ms=inference_ms)
