"""The LSTM that tells a fight from how two tracks move."""

import torch
from torch import Tensor, nn


class PairLstm(nn.Module):
    """(batch, steps, features) to (batch, 1) logits for the steps in `scored`."""

    def __init__(self, features: int, scored: slice, width: int = 40) -> None:
        super().__init__()
        self.scored = scored
        self.embed = nn.Sequential(nn.Linear(features, width), nn.ReLU())
        self.lstm = nn.LSTM(width, width, batch_first=True, bidirectional=True)
        self.decide = nn.Sequential(nn.Linear(4 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, windows: Tensor) -> Tensor:
        steps = self.lstm(self.embed(windows))[0]
        return self.decide(torch.cat([steps[:, self.scored].mean(1), steps.amax(1)], dim=1))
