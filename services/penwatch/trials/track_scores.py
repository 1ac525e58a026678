"""IDF1 and HOTA of MOTChallenge rows. `make bench-tracks` holds them to TrackEval's."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from penwatch import mot
from penwatch.boxes import Floats, overlap
from penwatch.tracking.matching import match
from penwatch.trials.truth import SAME_ANIMAL_IOU, identity_f1

HOTA_IOUS = np.arange(1, 20) / 20 - 1e-9
# MOTChallenge's riders, still people, distractors and reflections count neither way.
DISTRACTORS = (2, 7, 8, 12)


def track_scores(truth_file: Path, rows: Floats) -> tuple[float, float]:
    frames = list(_frames(mot.read_rows(truth_file, kinds=True), rows))
    true_count, count = (
        np.bincount(np.concatenate([f[side] for f in frames]), minlength=1) for side in (0, 1)
    )
    agreed, likeness = np.zeros((2, len(true_count), len(count)))
    for true_ids, ids, iou in frames:
        agreed[np.ix_(true_ids, ids)] += iou >= SAME_ANIMAL_IOU
        likeness[np.ix_(true_ids, ids)] += iou / np.maximum(
            iou.sum(0) + iou.sum(1)[:, None] - iou, 1e-9
        )
    either = true_count[:, None] + count
    alignment, matched = (
        likeness / np.maximum(either - likeness, 1e-9),
        np.zeros((*agreed.shape, len(HOTA_IOUS))),
    )
    for true_ids, ids, iou in frames:
        a, b = match(-alignment[np.ix_(true_ids, ids)] * iou, 0)
        matched[true_ids[a], ids[b]] += iou[a, b, None] >= HOTA_IOUS
    boxes = int(true_count.sum() + count.sum())
    association = (matched**2 / np.maximum(either[..., None] - matched, 1)).sum((0, 1))
    hota = np.sqrt(association / np.maximum(boxes - matched.sum((0, 1)), 1)).mean()
    return identity_f1(agreed, boxes), float(hota)


def _frames(
    truth: Floats, rows: Floats
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp], Floats]]:
    """True ids and tracked ids, numbered from 0, and their overlaps."""
    rows = rows[rows[:, mot.FRAME].argsort(kind="stable")]
    true_ids, ids = (np.unique(table[:, mot.ID], return_inverse=True)[1] for table in (truth, rows))
    for frame in np.union1d(truth[:, mot.FRAME], rows[:, mot.FRAME]):
        real, found = (
            slice(*t[:, mot.FRAME].searchsorted([frame, frame + 1])) for t in (truth, rows)
        )
        iou = overlap(truth[real, mot.BOX], rows[found, mot.BOX])
        a, b = match(-iou * (iou >= SAME_ANIMAL_IOU), 0)
        kept = np.delete(np.arange(iou.shape[1]), b[np.isin(truth[real, mot.KIND][a], DISTRACTORS)])
        counted = (truth[real, mot.SCORE] > 0) & (truth[real, mot.KIND] == 1)
        yield true_ids[real][counted], ids[found][kept], iou[np.ix_(counted, kept)]
