"""Frames a second of each detector in FP16 on a GPU: python benchmarks/gpu.py

It needs only torch and NumPy, and Penwatch need not be installed. A timed call goes from uint8
pictures in the host's memory to each picture's boxes, after NMS, back in the host's memory.

The weights are random, which changes no convolution's cost. NMS is given the best 300 cells of each
picture whatever their scores, about what a pen of 30 animals gives it.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "services"))

from penwatch.networks.blocks import Conv
from penwatch.networks.catalogue import SMALL_GHOST, YOLOV4, Design

DESIGNS = {
    "Ghost-YOLO, small (shipped)": Design(SMALL_GHOST),
    "Ghost-YOLO, the paper's": Design("ghost-yolo"),
    "YOLOv5s": Design("cspdarknet53"),
    "YOLOv4, narrow (shipped)": Design(YOLOV4, 0.1875),
    "YOLOv4": Design(YOLOV4),
}
CANDIDATES, MERGE_IOU, WARM_UP_CALLS = 300, 0.6, 3


def prepared(design: Design, device: torch.device) -> nn.Module:
    """With batch normalisation folded in, as in an exported graph."""
    network = design.build().eval().requires_grad_(False)
    for layer in list(network.modules()):
        if isinstance(layer, Conv):
            layer.conv, layer.norm = (
                nn.utils.fuse_conv_bn_eval(layer.conv, layer.norm),
                nn.Identity(),
            )
    return network.to(device, torch.float16, memory_format=torch.channels_last)


def candidates(cells: Tensor) -> tuple[Tensor, Tensor]:
    """The best cells, (batch, n, rows), and which pairs of them overlap, (batch, n, n)."""
    best = cells[:, 4].topk(min(CANDIDATES, cells.shape[2])).indices
    rows = cells.transpose(1, 2).take_along_dim(best[..., None], dim=1)
    low, high = rows[..., :2], rows[..., 2:4]
    sides = high[:, None].minimum(high[:, :, None]) - low[:, None].maximum(low[:, :, None])
    shared, areas = sides.clamp(min=0).prod(3), (high - low).prod(2)
    overlapping = shared > MERGE_IOU * (areas[:, None] + areas[:, :, None] - shared)
    return torch.cat([rows[..., :4], rows[..., 4:].sigmoid()], dim=2), overlapping.triu(1)


def survivors(overlapping: Tensor) -> Tensor:
    """Greedy NMS for a whole batch: a box stays unless a better one that stays overlaps it."""
    kept = overlapping.new_ones(overlapping.shape[:2])
    while not torch.equal(kept, now := ~(overlapping & kept[..., None]).any(1)):
        kept = now
    return kept


def captured(work: Callable[[], list]) -> Callable[[], list]:
    """As a CUDA graph. Launched one by one from Python, small kernels leave a GPU mostly idle."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(WARM_UP_CALLS):
            work()
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph):
        results = work()

    def replay() -> list:
        graph.replay()
        return results

    return replay


def frames_per_s(
    network: nn.Module, pictures: np.ndarray, device: torch.device, for_s: float, *, graph: bool
) -> float:
    uploaded = torch.zeros(pictures.shape, dtype=torch.uint8, device=device)

    def forward() -> list:
        return [candidates(cells) for cells in network(uploaded.permute(0, 3, 1, 2).half() / 255)]

    run = captured(forward) if graph else forward

    def timed_call() -> float:
        began_s = time.perf_counter()
        uploaded.copy_(torch.from_numpy(pictures))
        for rows, overlapping in run():
            # Copying to the host waits for the GPU, so the clock needs no other synchronising.
            kept, found = survivors(overlapping).cpu().numpy(), rows.cpu().numpy()
            boxes = [each[mask] for each, mask in zip(found, kept, strict=True)]
            if not all(len(each) and np.isfinite(each).all() for each in boxes):
                sys.exit("The network overflowed in FP16, so its time would mean nothing.")
        return time.perf_counter() - began_s

    for _ in range(WARM_UP_CALLS if device.type == "cuda" else 0):
        timed_call()
    times_s = [timed_call()]
    while sum(times_s) < for_s:
        times_s.append(timed_call())
    return len(pictures) / statistics.median(times_s)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--device", type=torch.device, default="cuda", help="cpu only checks that it runs"
    )
    parser.add_argument("--batch", type=int, default=16, help="pictures in a batched call")
    parser.add_argument("--seconds", type=float, default=2, help="for each figure")
    parser.add_argument(
        "--size", type=int, default=0, help="a side in pixels; by default each paper's"
    )
    given = parser.parse_args()
    device, on_gpu = given.device, given.device.type == "cuda"
    if on_gpu and not torch.cuda.is_available():
        sys.exit(f"torch {torch.__version__} sees no GPU. To check this script, give --device cpu.")
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    if on_gpu:
        torch.cuda.set_device(device.index or 0)
        runtime = f"CUDA {torch.version.cuda}, cuDNN {torch.backends.cudnn.version()}"
        print(f"{torch.cuda.get_device_name()}; torch {torch.__version__}, {runtime}; FP16.")
    else:
        print(f"No GPU was used, so these figures mean nothing; torch {torch.__version__}; FP16.")
    cases = [(batch, graph) for graph in sorted({False, on_gpu}) for batch in (1, given.batch)]
    header = [f"Batch {batch}{', CUDA graph' * graph}" for batch, graph in cases]
    print("Frames a second from the median call, with upload and NMS included.\n")
    print(f"| Network | Input | {' | '.join(header)} |\n|{'---|' * (2 + len(cases))}")
    for name, design in DESIGNS.items():
        network, side = prepared(design, device), given.size or design.side_px
        pictures = np.random.default_rng(0).integers(0, 256, (given.batch, side, side, 3), np.uint8)
        rates = (
            frames_per_s(network, pictures[:batch], device, given.seconds, graph=graph)
            for batch, graph in cases
        )
        print(f"| {name} | {side}×{side} | {' | '.join(f'{r:.0f}' for r in rates)} |", flush=True)


if __name__ == "__main__":
    main()
