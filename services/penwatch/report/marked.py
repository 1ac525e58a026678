"""Alerts that people marked right or wrong, laid out as the training commands read them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from penwatch.errors import PenwatchError
from penwatch.names import word_of
from penwatch.report.staging import staged
from penwatch.sheets import csv_text
from penwatch.v1.alerts_pb2 import LABEL_RIGHT, Alert
from penwatch.v1.common_pb2 import ALERT_KIND_FIGHTING
from penwatch.v1.evidence_pb2 import EVIDENCE_STATE_READY
from penwatch.welfare.meals import FEATURES


def write_marked(alerts: Sequence[Alert], download: Callable[[str], bytes], out: Path) -> None:
    if out.is_dir() and any(out.iterdir()):
        # A clip whose mark has changed would else stand under both.
        raise PenwatchError(f"{out} is not empty")
    index: list[list[object]] = [
        ["alert", "kind", "mark", "start_s", "snapshot", "clip", "summary"]
    ]
    meals: list[list[object]] = [["alert", *FEATURES, "label"]]
    with staged(out) as folder:
        for name in ("fights/0", "fights/1", "clips", "snapshots"):
            (folder / name).mkdir(parents=True)
        for alert in alerts:
            right, stem = (
                alert.label == LABEL_RIGHT,
                f"{alert.start_s:.0f}_{alert.id.replace('/', '_')}",
            )
            clips = f"fights/{right:d}" if alert.kind == ALERT_KIND_FIGHTING else "clips"
            names = []
            for evidence, name in (
                (alert.snapshot, f"snapshots/{stem}.jpg"),
                (alert.clip, f"{clips}/{stem}.mp4"),
            ):
                if ready := evidence.state == EVIDENCE_STATE_READY:
                    (folder / name).write_bytes(download(evidence.id))
                names.append(name * ready)
            index.append(
                [
                    alert.id,
                    word_of(alert, "kind"),
                    word_of(alert, "label"),
                    alert.start_s,
                    *names,
                    alert.summary,
                ]
            )
            if alert.meal.features:
                meals.append([alert.id, *alert.meal.features, "abnormal" if right else "normal"])
        for name, rows in (("alerts.csv", index), ("meals.csv", meals)):
            (folder / name).write_text(csv_text(rows), encoding="utf-8-sig")
