"""Training the aggression LSTM on simulated pens' tracks."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from penwatch.inference.model import SEQUENCE_MODEL, Manifest
from penwatch.networks.pair_lstm import PairLstm
from penwatch.sequence.windows import AFTER_S, BEFORE_S, FEATURES, SCORED, STEPS, windows_of
from penwatch.simulator.life import live
from penwatch.training.export import checked_candidate
from penwatch.trials.scenarios import (
    FIRST_TRAINING_SEED,
    FIRST_TUNING_SEED,
    in_parallel,
    varied_scenario,
)
from penwatch.trials.truth import agreement, tracks_without_pixels

PEN_S = 200
EPOCHS, BATCH = 12, 256
# Calm pairs outnumber fights many times over; no more than this many are kept from a pen.
CALM_WINDOWS = 350
MANIFEST = Manifest(
    name=SEQUENCE_MODEL,
    version=0,
    input_name="windows",
    input_type="float32",
    input_shape=[STEPS, FEATURES],
    outputs={"aggression": [1]},
    max_batch=512,
    reduced_precision=False,
    classes=["aggression"],
    settings={"min_score": 0.6},
    trained_on="Tracks of simulated pens.",
    standing="Trained and checked on simulated fights only.",
)


class _Served(nn.Module):
    def __init__(self, network: PairLstm) -> None:
        super().__init__()
        self.network = network

    def forward(self, windows: Tensor) -> tuple[Tensor]:
        return (self.network(windows).sigmoid(),)


def labelled_windows(seed: int) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """(n, 2, STEPS, FEATURES) from one pen, and whether the pair fought for half of the second."""
    scenario = replace(
        varied_scenario(seed, PEN_S), fights_per_hour=90, chases_per_hour=50, visits_per_hour=20
    )
    life, rng = live(scenario), scenario.rng("windows")
    fps = int(rng.choice([3, 5, 5, 5, 10]))
    frames, truth = tracks_without_pixels(life, fps, rng.uniform(0.3, 1.8))
    features, labels = [np.zeros((0, 2, STEPS, FEATURES), np.float32)], []
    for second in range(PEN_S):
        around = slice(max(second - BEFORE_S, 0) * fps, (second + 1 + AFTER_S) * fps)
        if windows := windows_of(frames[around], second):
            fighting = [
                set(event.animals)
                for event in life.events
                if event.kind == "fight" and event.start_s <= second + 0.5 <= event.end_s
            ]
            now = slice(second * fps, (second + 1) * fps)
            animal_of = agreement(frames[now], truth[now]).argmax(1)
            features.append(windows.features.swapaxes(0, 1))
            labels += [set(pair) in fighting for pair in animal_of[windows.pairs].tolist()]
    fights = np.array(labels, bool)
    keep = fights | (rng.random(len(fights)) * len(fights) < CALM_WINDOWS)
    return np.concatenate(features)[keep], fights[keep]


def _pens(first_seed: int, count: int) -> tuple[Tensor, Tensor]:
    features, labels = zip(
        *in_parallel(labelled_windows, range(first_seed, first_seed + count)), strict=True
    )
    return torch.from_numpy(np.concatenate(features)), torch.from_numpy(
        np.concatenate(labels)
    ).float()


def train_sequence(repository: Path, pens: int, report: Callable[[str], None]) -> Path:
    torch.manual_seed(0)
    windows, labels = _pens(FIRST_TRAINING_SEED, pens)
    check_windows, check_labels = _pens(FIRST_TUNING_SEED, max(pens // 8, 1))
    report(f"{len(labels)} windows, {labels.sum():.0f} of them fights")
    network = PairLstm(FEATURES, SCORED)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 6e-3, EPOCHS * -(-len(labels) // BATCH)
    )
    for epoch in range(1, EPOCHS + 1):
        for rows in torch.randperm(len(labels)).split(BATCH):
            logits = network(windows[rows, torch.randint(2, rows.shape)])[:, 0]
            nn.functional.binary_cross_entropy_with_logits(logits, labels[rows]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        with torch.inference_mode():
            scores = network(check_windows.flatten(0, 1)).sigmoid().view(-1, 2).mean(1)
        precision = average_precision_score(check_labels, scores)
        report(f"epoch {epoch}: average precision {precision:.3f} on other pens")
    return checked_candidate(_Served(network), windows[:6, 0], MANIFEST).publish(repository)
