"""The whole chain, from H.264 pixels, on simulated pens: python simulated_pens.py [PENS [SEED]]

The default seeds are used for nothing else.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from penwatch.activity import ACTIVITIES
from penwatch.simulator.kinds import Feeding
from penwatch.simulator.output import write_simulation
from penwatch.training.pens import in_parallel, varied_scenario
from penwatch.trials.truth import agreement, idf1

FIRST_SEED = 3_000_000
SECONDS, FPS = 420, 5


def read_tracks(path):
    with path.open() as file:
        for index, group in groupby(csv.DictReader(file), lambda row: int(row["frame"])):
            rows = list(group)
            boxes = np.array(
                [[row[c] for c in ("x_min", "y_min", "x_max", "y_max")] for row in rows], float
            )
            ids = np.array([int(row["track_id"]) for row in rows])
            yield SimpleNamespace(index=index, boxes=boxes, track_ids=ids, scores=ids)


def temporal_iou(episode, event):
    times = sorted([episode["start_s"], episode["end_s"], event.start_s, event.end_s])
    apart = episode["end_s"] <= event.start_s or event.end_s <= episode["start_s"]
    return 0 if apart else (times[2] - times[1]) / (times[3] - times[0])


def measure(seed):
    scenario = replace(
        varied_scenario(seed, SECONDS),
        fps=FPS,
        feeding=Feeding.TIMED,
        first_feeding_s=45,
        fights_per_hour=40,
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        life = write_simulation(scenario, folder, lambda _: None)
        command = [
            sys.executable,
            "-m",
            "penwatch",
            "analyze",
            folder / "video.mp4",
            "--out",
            folder,
        ]
        (folder / "pen.yaml").write_text("feeding: timed")
        subprocess.run([*command, "--pen", folder / "pen.yaml"], check=True, capture_output=True)
        summary = json.loads((folder / "summary.json").read_text())
        frames = list(read_tracks(folder / "tracks.csv"))
        rows = np.loadtxt(folder / "gt" / "gt.txt", delimiter=",").reshape(-1, scenario.animals, 10)
    truth = np.concatenate([rows[..., 2:4], rows[..., 2:4] + rows[..., 4:6]], axis=2)[
        [f.index for f in frames]
    ]
    tally = Counter(pens=1, idf1=idf1(frames, truth), unscored=summary["score"] is None)

    activities = life.activities(np.arange(SECONDS, dtype=float))
    errors = [
        abs(summary["budget"][f"{a}_share"] - np.mean(activities == i))
        for i, a in enumerate(ACTIVITIES)
    ]
    tally["budget_error"] = 100 * max(errors)
    animal_of = agreement(frames, truth).argmax(1)
    flagged = {animal_of[a["track_id"]] for a in summary["animals"] if a["verdict"] == "abnormal"}
    for animal, lameness in enumerate(life.lameness):
        kind = "lame" if lameness else "healthy"
        tally.update({kind: 1, f"{kind}_flagged": int(animal in flagged)})

    unmatched = list(summary["episodes"])
    tally["episodes"] = len(unmatched)
    for event in life.events:
        if event.kind != "fight":
            continue
        tally["fights"] += 1
        if episode := next((e for e in unmatched if temporal_iou(e, event) >= 0.3), None):
            unmatched.remove(episode)
            during = [i for i, f in enumerate(frames) if abs(f.index / FPS - episode["peak_s"]) < 1]
            animal_of = agreement([frames[i] for i in during], truth[during]).argmax(1)
            pair = set(animal_of.take([episode["track_a"], episode["track_b"]], mode="clip"))
            tally.update(found=1, right_pair=int(pair == set(event.animals)))
    print(
        seed,
        scenario.view,
        scenario.light,
        scenario.floor,
        scenario.animals,
        dict(tally),
        file=sys.stderr,
    )
    return scenario.view, tally


def main(pens=12, first_seed=FIRST_SEED):
    totals = defaultdict(Counter)
    for view, tally in in_parallel(measure, range(first_seed, first_seed + pens)):
        totals[view].update(tally)
    for view, t in totals.items():
        print(
            f"{view}: {t['pens']} pens, {t['unscored']} not scored;"
            f" mean IDF1 {100 * t['idf1'] / t['pens']:.1f};"
            f" pen time budget off by {t['budget_error'] / t['pens']:.1f} points;"
            f" {t['found']} of {t['fights']} fights found, {t['right_pair']} with the right pair,"
            f" {t['episodes'] - t['found']} false; flagged {t['lame_flagged']} of {t['lame']} lame"
            f" and {t['healthy_flagged']} of {t['healthy']} healthy"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
