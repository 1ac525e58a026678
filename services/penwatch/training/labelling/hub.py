"""A detector from the Hugging Face hub, or from a folder, as a source of first labels."""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoImageProcessor, AutoModelForObjectDetection, ResNetConfig
from transformers.utils import logging

from penwatch.boxes import sizes
from penwatch.errors import PenwatchError
from penwatch.training.classes import SHEEP, ClassMap, kind_of

MERGE_IOU = 0.7


class HubDetector:
    """Only safetensors are loaded, and none of the model's own code is run."""

    def __init__(self, name: str, classes: ClassMap, short_side_px: int | None = None) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            renamed = {}
            backbone = getattr(config, "backbone_config", None)
            if (
                backbone
                and getattr(backbone, "backbone", "") == "resnet50"
                and not backbone.output_stride
            ):
                config.backbone_config = ResNetConfig(out_indices=backbone.out_indices)
                renamed = _from_timm_resnet()
            self._model = AutoModelForObjectDetection.from_pretrained(
                name,
                config=config,
                key_mapping=renamed,
                use_safetensors=True,
                trust_remote_code=False,
            ).eval()
            self._processor = AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError, ImportError) as error:
            reason = str(error).strip().splitlines()[0]
            raise PenwatchError(
                f"{name} cannot be loaded as an object detector: {reason}"
            ) from error
        if short_side_px:
            self._processor.size = type(self._processor.size)(
                shortest_edge=short_side_px, longest_edge=2 * short_side_px
            )
        kinds = {number: kind_of(label, classes) for number, label in config.id2label.items()}
        self._kinds = {number: k for number, k in kinds.items() if k is not None and k <= SHEEP}
        if not self._kinds:
            raise PenwatchError(f"{name} has no class for sheep; name one with --class NAME=sheep")

    def detect(
        self, pixels: NDArray[np.uint8], min_score: float
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """A box for each animal, and its kind."""
        boxes, scores, kinds = self.candidates(pixels, min_score)
        rectangles = np.c_[boxes[:, :2], sizes(boxes)].tolist()
        kept = np.asarray(cv2.dnn.NMSBoxes(rectangles, scores.tolist(), 0, MERGE_IOU), int)
        return boxes[kept], kinds[kept]

    def candidates(
        self, pixels: NDArray[np.uint8], min_score: float
    ) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.int64]]:
        """Boxes, scores and kinds. One animal may have several, as two of the model's classes."""
        with torch.inference_mode():
            inputs = self._processor(
                images=pixels, input_data_format="channels_last", return_tensors="pt"
            )
            outputs = self._model(**inputs)
        (found,) = self._processor.post_process_object_detection(
            outputs, min_score, [pixels.shape[:2]]
        )
        wanted = np.isin(found["labels"].numpy(), list(self._kinds))
        boxes, scores, labels = (
            found[key].numpy()[wanted] for key in ("boxes", "scores", "labels")
        )
        return boxes, scores, np.array([self._kinds[label] for label in labels], np.int64)


def _from_timm_resnet() -> dict[str, str]:
    """DETR names its backbone's weights as timm does, and timm would bring torchvision with it."""
    names = {}
    for timm, ours in (("conv", "convolution"), ("bn", "normalization")):
        names[rf"model\.{timm}1\."] = f"model.embedder.embedder.{ours}."
        for stage in range(4):
            old, new = rf"layer{stage + 1}\.(\d+)\.", rf"encoder.stages.{stage}.layers.\1."
            names[rf"{old}downsample\.{int(timm == 'bn')}\."] = f"{new}shortcut.{ours}."
            names |= {rf"{old}{timm}{n + 1}\.": f"{new}layer.{n}.{ours}." for n in range(3)}
    return names
