"""What `penwatch train sequence` does."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from penwatch.inference.source import ModelSource
from penwatch.report.text import aligned
from penwatch.sequence.scoring import Scorer
from penwatch.training.aggression.fit import GRID, train_lstm
from penwatch.training.aggression.lessons import lesson_of
from penwatch.training.aggression.measure import compared
from penwatch.training.aggression.recordings import read_labelled
from penwatch.training.aggression.simulated import simulated_lesson
from penwatch.training.publish import Candidate
from penwatch.trials.scenarios import in_parallel


def from_simulation(pens: int, report: Callable[[str], None]) -> Candidate:
    lessons = in_parallel(partial(simulated_lesson, GRID, pens), range(pens))
    standing = "Trained and checked on simulated fights only."
    return train_lstm(lessons, GRID, "Tracks of simulated pens.", standing, report)


def from_recordings(data: Path, models: ModelSource, report: Callable[[str], None]) -> Candidate:
    """The val part is only scored: it chooses nothing."""
    train, val = read_labelled(data, models)
    report(f"Recordings: {len(train)} to train on, and {len(val)} to check with.")
    # A model that learnt from short clips must not be shown more than they held.
    usual_s = median([len(recording.seconds) for recording in train] or [0])
    grid = replace(GRID, context_s=min(GRID.context_s, int(usual_s) // 4))
    lessons = [lesson_of(recording, grid) for recording in train]
    candidate = train_lstm(lessons, grid, f"{len(train)} labelled recordings or clips.", "", report)
    table = compared(Scorer(candidate.open()), train, val)
    report(aligned(table))
    standing = (
        f"Trained on its owner's labels. On {table[0][0]}, which were held out, its AUC is"
        f" {table[1][1]} and its average precision {table[1][2]}."
    )
    return replace(candidate, manifest=replace(candidate.manifest, standing=standing))
