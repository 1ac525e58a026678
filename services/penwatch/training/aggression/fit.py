"""The one recipe for the pair LSTM, whatever it learns from."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from torch import Tensor, nn

from penwatch.boxes import Floats
from penwatch.errors import PenwatchError
from penwatch.inference.model import SEQUENCE_MODEL, Manifest
from penwatch.networks.lstm import PairLstm
from penwatch.sequence.memory import WEIGHTS, Memory, blended
from penwatch.sequence.paths import Grid
from penwatch.sequence.windows import FEATURES, OTHER_SIDESTEP, OTHER_SPEED, SIDESTEP, SPEED
from penwatch.training.aggression.lessons import Lesson
from penwatch.training.export import checked_candidate
from penwatch.training.publish import Candidate

GRID = Grid(context_s=4, steps_per_s=10)
EPOCHS, BATCH, FEWEST_STEPS = 7, 128, 150
# An epoch draws no more calm windows than this for each aggressive one, most of them hard ones.
CALM_PER_FIGHT = 10
FOLDS = 3
FEWEST_FIGHT_WINDOWS = 10
# Mirroring the picture flips only the sideways speeds.
MIRROR = torch.ones(FEATURES).index_fill(0, torch.tensor([SIDESTEP, OTHER_SIDESTEP]), -1)


class _Served(nn.Module):
    def __init__(self, network: PairLstm) -> None:
        super().__init__()
        self.network = network

    def forward(self, windows: Tensor) -> tuple[Tensor]:
        return (self.network(windows).sigmoid(),)


def train_lstm(
    lessons: Sequence[Lesson],
    grid: Grid,
    trained_on: str,
    standing: str,
    report: Callable[[str], None],
) -> Candidate:
    """The memory's weights and the threshold come from folds of the same lessons."""
    lessons = [lesson for lesson in lessons if len(lesson.seconds)]
    answers = np.concatenate([[], *(lesson.answers for lesson in lessons)])
    fights, calm = np.count_nonzero(answers >= 0.5), np.count_nonzero(answers < 0.5)
    report(f"Windows of close, moving pairs: {fights} aggressive and {calm} calm.")
    if min(fights, calm) < FEWEST_FIGHT_WINDOWS:
        raise PenwatchError(
            f"training needs {FEWEST_FIGHT_WINDOWS} aggressive and as many"
            " calm seconds in which two"
            f" moving animals are close, and there are {fights} and {calm}"
        )
    torch.manual_seed(0)
    settings = {"steps_per_s": grid.steps_per_s, "min_score": 0.5}
    if sum((lesson.answers >= 0.5).any() for lesson in lessons) >= 2 * FOLDS:
        settings |= _from_folds(lessons, grid, report)
    manifest = Manifest(
        name=SEQUENCE_MODEL,
        version=0,
        input_name="windows",
        input_type="float32",
        input_shape=[grid.steps, FEATURES],
        outputs={"aggression": [1]},
        max_batch=512,
        reduced_precision=False,
        classes=["aggression"],
        settings=settings,
        trained_on=trained_on,
        standing=standing,
    )
    example = torch.from_numpy(lessons[0].features[0]).float()
    return checked_candidate(_Served(_fit(lessons, grid)), example, manifest)


def descend(network: nn.Module, steps: int, batches: Iterable[tuple[Tensor, Tensor]]) -> None:
    """Learn from the first `steps` batches of inputs and answers."""
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps)
    for _, (inputs, answers) in zip(range(steps), batches, strict=False):
        nn.functional.binary_cross_entropy_with_logits(network(inputs)[:, 0], answers).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()


def _fit(lessons: Sequence[Lesson], grid: Grid) -> PairLstm:
    windows, answers = (
        torch.from_numpy(np.concatenate([getattr(lesson, name) for lesson in lessons]))
        for name in ("features", "answers")
    )
    fights, calm = (answers > 0).nonzero()[:, 0], (answers == 0).nonzero()[:, 0]
    calm_count = min(len(calm), CALM_PER_FIGHT * max(len(fights), 1))
    steps = max(EPOCHS * (len(fights) + calm_count) // BATCH, FEWEST_STEPS)
    network = PairLstm(windows[:: 1 + len(windows) // 2000], grid.around(0))

    def batches() -> Iterable[tuple[Tensor, Tensor]]:
        # Before the network has an opinion, the hardest calm pairs are those that move most.
        belief = windows[:, 0, grid.around(0)][..., [SPEED, OTHER_SPEED]].float().mean((1, 2))
        while True:
            drawn = (
                calm[torch.multinomial(belief[calm] + belief[calm].mean() + 1e-6, calm_count)]
                if calm_count
                else calm
            )
            chosen = torch.cat([fights, drawn])
            for rows in chosen[torch.randperm(len(chosen))].split(BATCH):
                mirrored = torch.where(torch.rand(len(rows), 1, 1) < 0.5, MIRROR, 1)
                yield windows[rows, torch.randint(2, rows.shape)].float() * mirrored, answers[rows]
            if calm_count < len(calm):
                belief = _scores(network, windows[:, :1])

    descend(network, steps, batches())
    return network


@torch.inference_mode()
def _scores(network: PairLstm, windows: Tensor) -> Tensor:
    parts = [network(part.flatten(0, 1).float()).sigmoid() for part in windows.split(256)]
    return torch.cat(parts).view(len(windows), -1).mean(1)


def _from_folds(
    lessons: Sequence[Lesson], grid: Grid, report: Callable[[str], None]
) -> dict[str, float]:
    by_fights = sorted(lessons, key=lambda lesson: np.count_nonzero(lesson.answers >= 0.5))
    rows = []
    for fold in range(FOLDS):
        network = _fit([each for n, each in enumerate(by_fights) if n % FOLDS != fold], grid)
        rows += [_clues(network, lesson) for lesson in by_fights[fold::FOLDS]]
        report(f"Fold {fold + 1} of {FOLDS} done.")
    table = np.concatenate(rows)
    clues, fights = table[:, :-1], table[:, -1] >= 0.5
    # With no context each second stands alone, and its memory is only itself again.
    used = clues[:, :-1] * [1, *[grid.context_s > 0] * (len(WEIGHTS) - 2)]
    blend = LogisticRegression().fit(used, fights)
    settings = dict(
        zip(WEIGHTS, np.r_[blend.coef_[0], blend.intercept_].round(3).tolist(), strict=True)
    )
    precision, recall, scores = precision_recall_curve(fights, blended(clues, settings))
    best = (precision * recall / (precision + recall + 1e-9))[:-1].argmax()
    return settings | {"min_score": round(float(scores[best]), 2)}


def _clues(network: PairLstm, lesson: Lesson) -> Floats:
    """A row for each labelled window: its clues as in service, and then its answer."""
    alone, memory = _scores(network, torch.from_numpy(lesson.features)).numpy(), Memory()
    rows = []
    for at in np.split(np.arange(len(alone)), np.flatnonzero(np.diff(lesson.seconds)) + 1):
        clues = memory.clues(int(lesson.seconds[at[0]]), lesson.pairs[at], alone[at])
        rows.append(np.c_[clues, lesson.answers[at]][~np.isnan(lesson.answers[at])])
    return np.concatenate(rows)
