"""DINOv2 features, which teach the starter detector and are no part of it."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from penwatch.training.optimisers import has_bfloat16

MODEL = "facebook/dinov2-small"
PATCH_PX = 14


def dino_tokens(crops: Sequence[NDArray[np.uint8]]) -> Iterator[NDArray[np.float32]]:
    """For each of some RGB crops of one size: the class token, then a token for each patch."""
    from transformers import AutoModel

    model = AutoModel.from_pretrained(MODEL).eval()
    mean, spread = torch.tensor([123.7, 116.3, 103.5]), torch.tensor([58.4, 57.1, 57.4])
    bfloat16 = has_bfloat16(mean.device)
    for start in range(0, len(crops), 32):
        batch = (torch.from_numpy(np.stack(crops[start : start + 32])) - mean) / spread
        with torch.inference_mode(), torch.autocast("cpu", enabled=bfloat16):
            tokens = model(batch.permute(0, 3, 1, 2)).last_hidden_state.float()
        yield from tokens.numpy()
