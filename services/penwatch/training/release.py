"""Exporting a checkpoint to a repository, unless it is worse than the model that it replaces."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import torch

from penwatch.activity import ACTIVITIES
from penwatch.errors import PenwatchError
from penwatch.inference.local import LocalModel
from penwatch.inference.model import CHECKPOINT, TRAINED_PICTURES
from penwatch.inference.repository import SHIPPED_MODELS, trained_pictures, versions
from penwatch.ingest.detector import Detector
from penwatch.report.text import aligned
from penwatch.training.checkpoint import Checkpoint, find_checkpoint
from penwatch.training.datasets.reading import Picture, Reading, open_sets
from penwatch.training.evaluation.scores import Evaluation, evaluate
from penwatch.training.example import Example
from penwatch.training.export import detector_candidate
from penwatch.training.pens import simulated_pictures
from penwatch.training.publish import add_shipped_models, check_detector_name
from penwatch.training.quantise import with_int8
from penwatch.trials.scenarios import FIRST_TUNING_SEED

HELD_OUT = "held_out"
SKILLS = {"finding sheep": ("sheep",), "activity": ACTIVITIES, "aggression": ("aggression",)}
FEWEST_LABELS = 10
CHECK_PENS = 48
# Two equally good runs differ by about this much, or by a few labels where there are few.
MOST_LOSS_AP, MOST_LOSS_LABELS = 0.03, 2.5
MOST_INT8_LOSS_AP = 0.01


@dataclass(frozen=True)
class Comparison:
    skill: str
    pictures: str
    labels: int
    before: float
    after: float

    @property
    def is_worse(self) -> bool:
        return self.before - self.after > max(MOST_LOSS_AP, MOST_LOSS_LABELS / self.labels)


def release(
    source: Path,
    repository: Path,
    name: str | None,
    allow_worse: bool,
    report: Callable[[str], None],
) -> Path:
    """The checkpoint is kept beside the graph, so that training can go on from it."""
    path = find_checkpoint(source)
    checkpoint = Checkpoint.load(path)
    candidate = detector_candidate(checkpoint)
    usual_name = candidate.manifest.name
    name = check_detector_name(name or usual_name)
    candidate = replace(candidate, manifest=replace(candidate.manifest, name=name))
    places = (repository / name, repository / usual_name, SHIPPED_MODELS / usual_name)
    if (incumbent := next(filter(versions, places), None)) and not allow_worse:
        pens = cache(partial(simulated_pictures, FIRST_TUNING_SEED, CHECK_PENS))
        compared = partial(compare, held_out=path.parent / HELD_OUT, pens=pens)
        old, new = Detector(LocalModel(incumbent)), Detector(candidate.open())
        rows = list(compared(old, new, trained_pictures(incumbent)))
        report(_table(f"{old.manifest.name} {old.manifest.version}", "New", rows))
        if worse := [row.skill for row in rows if row.is_worse]:
            raise PenwatchError(
                f"the new model is worse at {' and at '.join(worse)}, so nothing was written;"
                " train for longer, or give --allow-worse"
            )
        faster = with_int8(candidate)
        rows = list(compared(new, Detector(faster.open()), set()))
        report(_table("New", "INT8", rows))
        if all(row.before - row.after <= MOST_INT8_LOSS_AP for row in rows):
            candidate = faster
        else:
            report("INT8 loses more than a point, so the model will run in floating point.")
    add_shipped_models(repository)
    with tempfile.TemporaryDirectory(prefix="penwatch-") as name:
        scratch = Path(name)
        checkpoint.save(scratch / CHECKPOINT, torch.float16)
        if digests := trained_pictures(path):
            (scratch / TRAINED_PICTURES).write_text("\n".join(sorted(digests)) + "\n")
        return candidate.publish(repository, scratch.iterdir())


def _table(before: str, after: str, rows: list[Comparison]) -> str:
    cells = [[r.skill, r.pictures, f"{100 * r.before:.1f}", f"{100 * r.after:.1f}"] for r in rows]
    return aligned([["AP50", "On", before, after], *cells])


def compare(
    old: Detector,
    new: Detector,
    old_knows: set[str],
    held_out: Path,
    pens: Callable[[], list[Example]],
) -> Iterator[Comparison]:
    """Each skill on the run's held-out pictures if they label it, and else on simulated pens.

    Those pictures are named by their digests, so any that the old model learnt can be passed over.
    """

    def trials() -> Iterator[tuple[str, list[Evaluation]]]:
        with open_sets(sorted(held_out.glob("*")), Reading()) as (pictures, _):
            if pictures := [p for p in pictures if p.sheet.picture.stem not in old_knows]:
                yield "held-out pictures", [evaluate(d, pictures, Picture.load) for d in (old, new)]
        yield "simulated pens", [evaluate(d, pens(), lambda pen: pen) for d in (old, new)]

    left = dict(SKILLS)
    if "fights" not in old.manifest.outputs:
        del left["aggression"]
    for pictures, (before, after) in trials():
        for skill, names in list(left.items()):
            counts = {name: before.curves[name].truths for name in names if name in before.curves}
            if (labels := sum(counts.values())) >= FEWEST_LABELS:
                old_ap, new_ap = (
                    sum(count * side.of(name)["ap50"] for name, count in counts.items()) / labels
                    for side in (before, after)
                )
                yield Comparison(skill, pictures, labels, old_ap, new_ap)
                del left[skill]
        if not left:
            break
