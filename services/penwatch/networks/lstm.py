"""The LSTMs that tell a fight from how tracks move: ours for a pair, and the paper's for a pen."""

import torch
from torch import Tensor, nn

WIDTH = 40


class PairLstm(nn.Module):
    """(batch, steps, features) to (batch, 1) logits for the steps in `scored`.

    `examples` are inputs whose means and spreads it keeps, to standardise by.
    """

    centre: Tensor
    spread: Tensor

    def __init__(self, examples: Tensor, scored: slice) -> None:
        super().__init__()
        rows = examples.flatten(0, -2).float()
        self.register_buffer("centre", rows.mean(0))
        self.register_buffer("spread", rows.std(0) + 0.05)
        self.scored = slice(scored.start // 2, scored.stop // 2)
        self.embed = nn.Sequential(
            nn.Conv1d(rows.shape[1], WIDTH, 4, stride=2, padding=1), nn.ReLU()
        )
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True, bidirectional=True)
        self.decide = nn.Sequential(nn.Linear(4 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, windows: Tensor) -> Tensor:
        standard = ((windows - self.centre) / self.spread).transpose(1, 2)
        steps = self.lstm(self.embed(standard).transpose(1, 2))[0]
        return self.decide(torch.cat([steps[:, self.scored].mean(1), steps.mean(1)], dim=1))


class PenLstm(nn.Module):
    """The aggression paper's: all coordinates in each frame of a second, to one logit."""

    def __init__(self, coordinates: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(coordinates, 64, batch_first=True)
        self.decide = nn.Linear(64, 1)

    def forward(self, seconds: Tensor) -> Tensor:
        return self.decide(self.lstm(seconds)[0][:, -1])
