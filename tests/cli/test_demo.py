"""The two commands of `make demo`, held against the simulator's truth."""

import json
import re

import numpy as np
import pytest

from penwatch.activity import ACTIVITIES
from penwatch.boxes import overlap
from support import penwatch, read_csv, read_summary


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    penwatch("simulate", "--out", folder)
    (folder / "pen.yaml").write_text("name: <script>=1+1 Ñandú\n", encoding="utf-8")
    result = penwatch(
        "analyze", folder / "video.mp4", "--out", folder / "report", "--pen", folder / "pen.yaml"
    )
    return folder, read_summary(folder / "report"), result.stdout


@pytest.fixture(scope="module")
def animal_of(demo):
    """The true animal that each track lies on most."""
    truth = np.loadtxt(demo[0] / "gt" / "gt.txt", delimiter=",").reshape(-1, 8, 10)
    boxes = np.concatenate([truth[..., 2:4], truth[..., 2:4] + truth[..., 4:6]], axis=2)
    votes = {}
    for row in read_csv(demo[0] / "report" / "tracks.csv"):
        box = np.array([[row[name] for name in ("x_min", "y_min", "x_max", "y_max")]], float)
        track = int(row["track_id"])
        votes[track] = votes.get(track, 0) + overlap(box, boxes[int(row["frame"])])[0]
    return {track: int(vote.argmax()) + 1 for track, vote in votes.items()}


def test_each_animal_has_one_track_with_about_its_true_time_budget(demo, animal_of):
    assert sorted(animal_of.values()) == list(range(1, 9))
    truth = json.loads((demo[0] / "truth.json").read_text())["animals"]
    errors = [
        abs(animal[f"{activity}_s"] - truth[animal_of[animal["track_id"]] - 1][f"{activity}_s"])
        / 420
        for animal in demo[1]["animals"]
        for activity in ACTIVITIES
    ]
    assert np.mean(errors) < 0.06
    # From above, one animal's standing can pass for lying for a minute on end.
    assert max(errors) < 0.22


def test_the_lame_lamb_and_no_other_is_named(demo, animal_of):
    folder, summary, printed = demo
    (lame,) = [
        a["id"] for a in json.loads((folder / "truth.json").read_text())["animals"] if a["lameness"]
    ]
    (flagged,) = [a["track_id"] for a in summary["animals"] if a["verdict"] != "normal"]
    assert animal_of[flagged] == lame
    assert f"Animal {flagged} needs a look" in printed


def test_each_fight_is_one_episode_with_its_pair(demo, animal_of):
    fights = [event for event in read_csv(demo[0] / "events.csv") if event["label"] == "aggression"]
    assert len(fights) >= 2
    for episode, fight in zip(demo[1]["episodes"], fights, strict=True):
        pair = {animal_of[episode[side]] for side in ("track_a", "track_b")}
        assert pair == {int(fight["track_a"]), int(fight["track_b"])}
        assert episode["start_s"] == pytest.approx(float(fight["start_s"]), abs=2)


def test_the_page_stands_alone_and_keeps_the_pens_name_as_text(demo):
    folder, summary, _ = demo
    assert {path.name for path in (folder / "report").iterdir()} == {
        "report.html",
        "summary.json",
        "animals.csv",
        "episodes.csv",
        "meals.csv",
        "stretches.csv",
        "tracks.csv",
    }
    page = (folder / "report" / "report.html").read_text(encoding="utf-8")
    assert "<h1>&lt;script&gt;=1+1 Ñandú</h1>" in page
    assert f'class="score">{summary["score"]}<' in page
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * (
        2 + len(summary["episodes"])
    )
