"""A sequence model beside its baselines, over the labelled seconds of recordings."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score, roc_auc_score
from torch import Tensor

from penwatch.boxes import Floats
from penwatch.errors import PenwatchError
from penwatch.networks.lstm import PenLstm
from penwatch.sequence.paths import Grid, paths_around
from penwatch.sequence.scoring import Scorer
from penwatch.sequence.windows import FEATURES, windows_of
from penwatch.training.aggression.fit import BATCH, FEWEST_STEPS, descend
from penwatch.training.aggression.recordings import Labelled, shares

ONE_SECOND = Grid(0, 10)
PEN_LSTM_EPOCHS = 20


def compared(scorer: Scorer, train: Sequence[Labelled], val: Sequence[Labelled]) -> list[list[str]]:
    """A table. The baselines learn from `train`, and see one second at a time."""
    fights, taught = _answers(val), _answers(train)
    if fights.all() or not fights.any():
        raise PenwatchError("the val part needs both aggressive and calm seconds")
    animals = max((len(f.track_ids) for each in (*train, *val) for f in each.frames), default=1)
    (old_boxes, old_summaries), (boxes, summaries) = (
        _seconds(part, animals) for part in (train, val)
    )
    boosted = HistGradientBoostingClassifier(learning_rate=0.05, max_depth=4, random_state=0)
    answers = {
        "Pair LSTM": np.concatenate([_best_pair(scorer, each) for each in val]),
        "The paper's whole-pen LSTM": _pen_lstm(old_boxes, taught, boxes),
        "Gradient boosting": boosted.fit(old_summaries, taught).predict_proba(summaries)[:, 1],
        "Missing boxes alone": summaries[:, 0],
    }
    return [
        [f"{len(fights)} seconds, {fights.sum()} aggressive", "AUC", "Average precision"],
        *(
            [name, f"{roc_auc_score(fights, s):.3f}", f"{average_precision_score(fights, s):.3f}"]
            for name, s in answers.items()
        ),
    ]


def _answers(recordings: Sequence[Labelled]) -> NDArray[np.bool_]:
    return np.concatenate([shares(each.fights, each.seconds) >= 0.5 for each in recordings])


def _best_pair(scorer: Scorer, recording: Labelled) -> list[float]:
    """A second in which no pair is scored counts as 0."""
    best: dict[int, float] = {}
    for second, _, _, score in scorer.pair_scores(recording.frames):
        best[second] = max(best.get(second, 0), score)
    return [best.get(second, 0) for second in recording.seconds.tolist()]


def _seconds(recordings: Sequence[Labelled], animals: int) -> tuple[Tensor, Floats]:
    """Each second's coordinates in fractions of the picture, and a summary of it.

    The summary is the share of boxes missing, then statistics of the close pairs' features.
    """
    coordinates, summaries = [], []
    for recording in recordings:
        corners = np.concatenate([np.ones((1, 4)), *(frame.boxes for frame in recording.frames)])
        count = max((len(frame.track_ids) for frame in recording.frames), default=1) or 1
        for second in recording.seconds.tolist():
            boxes, summary = np.zeros((animals, ONE_SECOND.steps, 4), np.float32), [1.0]
            if paths := paths_around(recording.frames, second, ONE_SECOND):
                seen = (paths.boxes * paths.seen[..., None] / np.tile(corners[:, 2:].max(0), 2))[
                    :animals
                ]
                boxes[: len(seen)], summary = seen, [1 - paths.seen.mean(1).sum() / count]
                if windows := windows_of(paths):
                    means, spreads = (f(windows.features, 2) for f in (np.mean, np.std))
                    summary += [*means.max((0, 1)), *means.min((0, 1)), *spreads.max((0, 1))]
            coordinates.append(boxes.swapaxes(0, 1).reshape(ONE_SECOND.steps, -1))
            summaries.append(summary + [-9] * (1 + 3 * FEATURES - len(summary)))
    return torch.from_numpy(np.stack(coordinates)), np.array(summaries)


def _pen_lstm(seconds: Tensor, fights: NDArray[np.bool_], asked: Tensor) -> Floats:
    torch.manual_seed(0)
    network, answers = PenLstm(seconds.shape[2]), torch.from_numpy(fights).float()

    def batches() -> Iterator[tuple[Tensor, Tensor]]:
        while True:
            rows = torch.randint(len(seconds), (BATCH,))
            yield seconds[rows], answers[rows]

    descend(network, max(PEN_LSTM_EPOCHS * len(seconds) // BATCH, FEWEST_STEPS), batches())
    return network(asked)[:, 0].detach().numpy()
