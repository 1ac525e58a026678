"""Training a detector on a user's labelled pictures, in a folder that the run resumes from."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch

from penwatch.errors import PenwatchError
from penwatch.inference.model import CHECKPOINT, TRAINED_PICTURES
from penwatch.inference.repository import trained_pictures
from penwatch.ingest.detector import Detector
from penwatch.networks.catalogue import Design
from penwatch.report.staging import staged
from penwatch.training.augment.feed import Feed
from penwatch.training.augment.tiles import Source
from penwatch.training.checkpoint import Card, Checkpoint
from penwatch.training.datasets.folder import RUN_FILE
from penwatch.training.datasets.loading import Item
from penwatch.training.datasets.voc import write_voc
from penwatch.training.evaluation.scores import Evaluation, evaluate
from penwatch.training.example import Example
from penwatch.training.export import detector_candidate
from penwatch.training.fit_detector import fit_detector
from penwatch.training.own_answers import with_own_answers
from penwatch.training.pens import simulated_pictures
from penwatch.training.recipes import Recipe
from penwatch.training.release import HELD_OUT
from penwatch.training.schedule import Schedule
from penwatch.trials.scenarios import FIRST_TRAINING_SEED

MOST_KEPT_PICTURES = 400
REHEARSED_SHARE = 0.7
PENS_PER_MINUTE, FEWEST_PENS, MOST_PENS = 80, 4, 400


@dataclass(frozen=True)
class Job:
    """`start` is the trained model to begin from, if any."""

    recipe: Recipe
    design: Design
    start: Path | None
    device: torch.device


def train_own(
    job: Job, items: Sequence[Item], run: Path, report: Callable[[str], None]
) -> tuple[Evaluation | None, Evaluation]:
    """The results on the held-out pictures, before training if there was a model, and after."""
    train = [item.example for item in items if item.part == "train"]
    if not any(len(e.boxes) or (e.fights is not None and len(e.fights)) for e in train):
        raise PenwatchError("the training pictures have no box to learn from")
    known = trained_pictures(job.start) if job.start else set()
    held_out = [item for item in items if item.part == "val" and item.digest not in known]
    if not held_out:
        raise PenwatchError(f"{job.start} was trained on every picture that could be held out")
    origin = Checkpoint.load(job.start) if job.start else None
    _open_run(job, items, held_out, known, run)

    def score(detector: Detector) -> Evaluation:
        return evaluate(detector, held_out, lambda item: item.example)

    before, card = None, _card(job, origin, train, len(held_out))
    if origin:
        teacher = Detector(detector_candidate(replace(origin, design=job.design)).open())
        before, train = score(teacher), [with_own_answers(e, teacher) for e in train]
    if (run / CHECKPOINT).exists():
        start = Checkpoint.load(run)
        report(f"Resuming after {start.spent_s / 60:.1f} min and {start.pictures} pictures.")
    else:
        start = Checkpoint(job.design, origin.network if origin else job.design.build(), card)
    _fit(job, start, train, run / CHECKPOINT, report)
    return before, score(Detector(detector_candidate(Checkpoint.load(run)).open()))


def _fit(
    job: Job, start: Checkpoint, train: Sequence[Example], path: Path, report: Callable[[str], None]
) -> None:
    recipe, schedule = job.recipe, job.recipe.schedule
    if recipe.epochs:
        schedule = replace(schedule, pictures=recipe.epochs * len(train))
    if schedule.share_done(start.spent_s, start.pictures) == 1:
        return
    sources, side_px = [Source(train, 1, recipe.chances)], job.design.side_px
    if recipe.fine_tunes:
        side_px = job.design.crop_px
        # Two cores learn from some 2,000 pictures a minute.
        minutes = min(schedule.minutes, schedule.pictures / 2000)
        report("Simulating pens to rehearse")
        sources.append(_rehearsal(minutes, job.design.side_px))
        if not job.start:
            schedule = replace(schedule, rate=Schedule.rate)
    home = Checkpoint.load(job.start).network if job.start and recipe.fine_tunes else None
    fit_detector(start, Feed(sources, side_px, job.device), schedule, path, report, home)


def _rehearsal(minutes: float, side_px: int) -> Source:
    """Simulated pens keep alive what the set does not label. Too few would be learnt by heart."""
    pens = int(np.clip(PENS_PER_MINUTE * minutes, FEWEST_PENS, MOST_PENS))
    zoom = min(1, side_px / 640)
    examples = simulated_pictures(FIRST_TRAINING_SEED, pens)
    return Source(examples, REHEARSED_SHARE, {"mirror": 0.5, "scale": 1}, (0.55 * zoom, 1.3 * zoom))


def _card(job: Job, origin: Checkpoint | None, train: Sequence[Example], held_out: int) -> Card:
    """Simulated pens alone do not count as knowing activity, as they look little like a farm."""
    activity = any(example.activities.any() for example in train)
    fights = any(example.fights is not None for example in train)
    unchecked = [
        name for name, seen in (("activity", activity), ("aggression", fights)) if not seen
    ]
    return Card(
        knows_activity=activity or bool(origin and origin.card.knows_activity),
        knows_fights=fights or job.recipe.fine_tunes or bool(origin and origin.card.knows_fights),
        trained_on=(f"{origin.card.trained_on} Then " if origin else "")
        + f"{len(train)} pictures of its owner's.",
        standing=f"Checked on {held_out} held-out pictures of its owner's"
        + (f", which do not label {' or '.join(unchecked)}." if unchecked else "."),
    )


def _open_run(
    job: Job, items: Sequence[Item], held_out: Sequence[Item], known: set[str], run: Path
) -> None:
    """Record what the run is about, or check that it is still about the same."""
    train = sorted({item.digest for item in items if item.part == "train"})
    about = {
        "network": asdict(job.design),
        "optimiser": "Muon" if job.recipe.schedule.sgd_momentum is None else "SGD",
        "set of training pictures": hashlib.sha256("".join(train).encode()).hexdigest(),
    }
    if (run / CHECKPOINT).exists():
        earlier = json.loads((run / RUN_FILE).read_text()) if (run / RUN_FILE).exists() else {}
        if changed := [key for key, value in about.items() if earlier.get(key) != value]:
            raise PenwatchError(
                f"{run} holds a run with another {changed[0]}; choose another --out, and give"
                f" --from {run} to build on it"
            )
    elif not (run / RUN_FILE).exists() and (run / HELD_OUT).exists():
        raise PenwatchError(f"{run / HELD_OUT} is in the way; choose another --out")
    shutil.rmtree(run / HELD_OUT, ignore_errors=True)
    kept = held_out[:: -(-len(held_out) // MOST_KEPT_PICTURES)]
    with staged(run) as folder:
        (folder / RUN_FILE).write_text(json.dumps(about, indent=2) + "\n")
        (folder / TRAINED_PICTURES).write_text("\n".join(sorted({*known, *train})) + "\n")
        parts = {
            part: [item.example.name for item in items if item.part == part]
            for part in ("train", "val", "test")
        }
        (folder / "split.json").write_text(json.dumps(parts, indent=2) + "\n")
        for number in {item.set_number for item in kept}:
            examples = (replace(i.example, name=i.digest) for i in kept if i.set_number == number)
            write_voc(examples, folder / HELD_OUT / str(number))
