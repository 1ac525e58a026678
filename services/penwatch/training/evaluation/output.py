"""An evaluation as a table, a JSON file and a page with its curves."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from penwatch.report.page import templates
from penwatch.report.staging import staged
from penwatch.training.evaluation.scores import CONFUSED, Evaluation

MEASURES = {
    **{"precision": "P", "recall": "R", "f1": "F1"},
    **{"ap50": "AP50", "ap50_95": "AP50-95", "ap50_11_point": "AP50, 11-point"},
}
STEPS = np.linspace(0, 1, 101)


def table(evaluation: Evaluation) -> list[list[str]]:
    """A header, a row for each class and their mean, with the measures in per cent."""
    rows = [["Class", "Labels", "Found", "False", *MEASURES.values()]]
    for name in evaluation.curves:
        row = evaluation.of(name)
        shares = [f"{100 * row[key]:.1f}" if row["labels"] else "" for key in MEASURES]
        rows.append([name, *(str(row[key]) for key in ("labels", "true", "false")), *shares])
    if len(rows) > 2 and (mean := evaluation.mean()):
        rows.append(["mean", "", "", "", *(f"{100 * mean[key]:.1f}" for key in MEASURES)])
    return rows


def write_evaluation(evaluation: Evaluation, model: str, notes: Iterable[str], out: Path) -> None:
    curves = {
        name: {
            "precision_by_recall": curve.interpolated(len(STEPS))[0].round(4).tolist(),
            "f1_by_score": [round(curve.scores_at(score)[2], 4) for score in STEPS],
        }
        for name, curve in evaluation.curves.items()
        if curve.truths
    }
    document = {
        "model": model,
        "pictures": evaluation.pictures,
        "notes": list(notes),
        "classes": {name: evaluation.of(name) for name in evaluation.curves},
        "mean": evaluation.mean(),
        "confusion": {"names": CONFUSED, "counts": evaluation.confusion.tolist()},
        "curves": curves,
    }
    page = templates().get_template("evaluation.html").render(document, table=table(evaluation))
    with staged(out) as folder:
        (folder / "evaluation.json").write_text(json.dumps(document) + "\n")
        (folder / "evaluation.html").write_text(page, encoding="utf-8")
