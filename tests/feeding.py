"""Batches from forked workers, in a new process: one that has run the other tests cannot fork."""

from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context

import torch


def _first(feed, size, count):
    torch.manual_seed(0)
    return [
        (pictures.numpy(), animals.pictures.numpy(), animals.boxes.numpy())
        for pictures, animals, _ in islice(feed.from_workers(size, workers=2), count)
    ]


def from_two_workers(feed, size, count):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_first, feed, size, count).result()
