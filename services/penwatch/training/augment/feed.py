"""Endless training batches, cut wherever that is fastest."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset

from penwatch.inference.model import CORES
from penwatch.training.augment.mosaic import Batch, Mosaics
from penwatch.training.augment.tiles import Source
from penwatch.training.detection_loss import Targets

# A tile takes many small steps, so one process cannot keep a GPU busy wherever it cuts them.
FEWEST_WORKERS = 2


@dataclass(frozen=True)
class Feed:
    sources: Sequence[Source]
    side_px: int
    device: torch.device

    @property
    def varies_light(self) -> bool:
        return bool(self.sources[0].chances.get("light"))

    def batches(self, size: int) -> Iterator[Batch]:
        """With a GPU, spare cores cut the mosaics. If there are none, the device does."""
        workers = CORES - 1 if self.device.type == "cuda" and sys.platform == "linux" else 0
        if workers < FEWEST_WORKERS:
            return iter(_Endless(self.sources, self.side_px, self.device, size))
        return self.from_workers(size, workers)

    def from_workers(self, size: int, workers: int) -> Iterator[Batch]:
        cut = _Endless(self.sources, self.side_px, torch.device("cpu"), size)
        # Forked workers share the pictures, which can take gigabytes.
        loader = DataLoader(
            cut,
            batch_size=None,
            num_workers=workers,
            pin_memory=self.device.type == "cuda",
            multiprocessing_context="fork",
        )
        for pictures, *heads in loader:
            animals, fights = (
                Targets(*(tensor.to(self.device, non_blocking=True) for tensor in head))
                for head in heads
            )
            yield pictures.to(self.device, non_blocking=True), animals, fights


@dataclass(frozen=True)
class _Endless(IterableDataset[Batch]):
    sources: Sequence[Source]
    side_px: int
    device: torch.device
    size: int

    def __iter__(self) -> Iterator[Batch]:
        # torch seeds each run and each worker afresh, so none repeats another's batches.
        rng = np.random.default_rng(torch.randint(2**62, (1,)).tolist())
        mosaics = Mosaics(self.sources, self.side_px, self.device, rng)
        while True:
            yield mosaics.batch(self.size)
