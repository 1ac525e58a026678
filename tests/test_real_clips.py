"""Real footage that no model was trained on. PENWATCH_CLIPS names its folder."""

import os
from pathlib import Path

import pytest

from support import penwatch, read_csv, read_summary

pytestmark = pytest.mark.real


def analyze(name, out, *options):
    penwatch("analyze", Path(os.environ["PENWATCH_CLIPS"]) / f"{name}.mp4", "--out", out, *options)
    return read_summary(out)


@pytest.mark.parametrize("options", [[], ["--every-frame"]])
def test_one_sheep_lies_throughout_and_the_other_lies_down(tmp_path, options):
    assert len(analyze("two_sheep_lie_down", tmp_path, *options)["animals"]) == 2
    tracks = {}
    for row in read_csv(tmp_path / "tracks.csv"):
        tracks.setdefault(row["track_id"], []).append(row["activity"])
    resting, settling = sorted(tracks.values(), key=lambda seen: -seen.count("lying"))
    assert set(resting) == {"lying"}
    assert "lying" not in settling[: len(settling) // 4]
    assert set(settling[-len(settling) // 6 :]) == {"lying"}


@pytest.mark.parametrize("name", ["crowded_pen", "flock_passing", "hillside_flock_panning"])
def test_a_short_peaceful_clip_has_sheep_but_no_fight_and_no_score(tmp_path, name):
    summary = analyze(name, tmp_path)
    assert summary["head_count"] >= 3
    assert (summary["episodes"], summary["status"]) == ([], "not enough data")
