"""What a network costs, in the terms of the aggression paper's Tables 1 and 3."""

import time
from dataclasses import dataclass
from statistics import median

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from penwatch.networks.catalogue import Design
from penwatch.training.checkpoint import Checkpoint
from penwatch.training.export import detector_candidate

TIMED_S, FEWEST_TIMINGS = 0.5, 3


@dataclass(frozen=True)
class Size:
    """As in the paper, a multiply and an add are two operations, and weights have 16 bits."""

    parameters: int
    gflops: float
    megabytes: float


def size_of(design: Design) -> Size:
    with torch.device("meta"):
        network = design.build().eval()
        with FlopCounterMode(display=False) as counter:
            network(torch.zeros(1, 3, design.side_px, design.side_px))
    stored = sum(tensor.numel() for tensor in network.state_dict().values())
    parameters = sum(parameter.numel() for parameter in network.parameters())
    return Size(parameters, counter.get_total_flops() / 1e9, 2 * stored / 2**20)


def milliseconds_of(design: Design) -> float:
    """The median time of one square picture, exported and run on one core as it would be served."""
    model = detector_candidate(Checkpoint(design, design.build())).open(steady_shape=True)
    pictures = np.random.default_rng(0).integers(0, 256, (1, *[design.side_px] * 2, 3), np.uint8)
    model.infer(pictures)
    times_s: list[float] = []
    while sum(times_s) < TIMED_S or len(times_s) < FEWEST_TIMINGS:
        started = time.perf_counter()
        model.infer(pictures)
        times_s.append(time.perf_counter() - started)
    return 1000 * median(times_s)
