"""`classify`, and training a sequence model on one's own labels."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch import mot
from penwatch.errors import PenwatchError
from penwatch.simulator.detections import true_boxes
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.training.aggression.recordings import Span, read_events, shares
from support import encode, penwatch, read_csv


def pen(seed):
    return live(
        Scenario(seed, 100, 4, 0, first_feeding_s=0, fights_per_hour=250, visits_per_hour=0)
    )


def fights_of(life):
    return [event for event in life.events if event.kind == "fight"]


def write_tracks(folder, life, start_s=0, seconds=100):
    (folder / "gt").mkdir(parents=True)
    (folder / "seqinfo.ini").write_text("frameRate=10")
    boxes = true_boxes(life, start_s + np.arange(10 * seconds) / 10)
    frames, ids = np.indices(boxes.shape[:2]).reshape(2, -1) + 1
    mot.write_rows(
        np.c_[frames, ids, boxes.reshape(-1, 4), np.ones(len(ids))], folder / "gt" / "gt.txt"
    )


def margin(rows, life):
    """How much higher the fighters score in the seconds of their fights than all else does."""
    guilty = np.array(
        [
            any(
                f.start_s <= int(row["start_s"]) + 0.5 <= f.end_s
                and {a + 1 for a in f.animals} == {int(row["track_a"]), int(row["track_b"])}
                for f in fights_of(life)
            )
            for row in rows
        ]
    )
    scores = np.array([float(row["score"]) for row in rows])
    assert guilty.sum() > 10
    return scores[guilty].mean() - scores[~guilty].mean()


def test_classify_scores_the_fighters_above_all_others(tmp_path):
    write_tracks(tmp_path, life := pen(20))
    penwatch("classify", tmp_path, "--out", tmp_path / "scores.csv")
    rows = read_csv(tmp_path / "scores.csv")
    assert list(rows[0]) == ["start_s", "end_s", "track_a", "track_b", "score"]
    assert margin(rows, life) > 0.7


def test_detections_with_no_ids_are_refused(tmp_path):
    (tmp_path / "det.txt").write_text("1,-1,0,0,9,9,1\n")
    result = penwatch(
        "classify",
        tmp_path,
        "--tracks",
        tmp_path / "det.txt",
        "--fps",
        5,
        "--out",
        tmp_path / "a.csv",
        check=False,
    )
    assert "each box needs a track id of its own" in result.stderr


def test_recordings_that_name_no_animals_give_a_model_that_does(tmp_path):
    for seed in range(4):
        folder = tmp_path / "data" / ("train" if seed else "val") / str(seed)
        write_tracks(folder, life := pen(seed))
        events = [f"{f.start_s},{f.end_s},aggression" for f in fights_of(life)]
        (folder / "events.csv").write_text("\n".join(["start_s,end_s,label", *events]))
    report = penwatch("train", "sequence", tmp_path / "data", "--out", tmp_path / "models").stdout
    assert "whole-pen LSTM" in report
    write_tracks(tmp_path / "new", life := pen(20))
    penwatch(
        "classify",
        tmp_path / "new",
        "--model",
        tmp_path / "models",
        "--out",
        tmp_path / "scores.csv",
    )
    assert margin(read_csv(tmp_path / "scores.csv"), life) > 0.4


def test_one_second_clips_give_a_model_that_asks_for_no_more(tmp_path):
    for seed in range(3):
        life, seconds = pen(seed), np.arange(99)
        fighting = shares([Span(f.start_s, f.end_s) for f in fights_of(life)], seconds) >= 0.5
        for second in seconds:
            write_tracks(
                tmp_path / "data" / str(int(fighting[second])) / f"{seed}-{second:02}",
                life,
                second,
                1,
            )
    times_s = np.arange(10) / 10
    pictures = [Renderer(life).shot(fights_of(life)[0].start_s + 1 + t).pixels for t in times_s]
    encode(tmp_path / "data" / "1" / "0-video.mp4", pictures, times_s)
    report = penwatch("train", "sequence", tmp_path / "data", "--out", tmp_path / "models").stdout
    manifest = json.loads((tmp_path / "models/aggression_lstm/1/manifest.json").read_text())
    assert manifest["input_shape"][0] == 10
    assert float(report.partition("Pair LSTM")[2].split()[0]) > 0.8


@pytest.mark.parametrize(
    "text",
    [
        "start_s,end_s,label\n61.5,70,aggression\n80,90,social\n",
        "\ufeffPen 3;;\r\nLabel; End S;START_S\r\n Fight ;70;61,5\r\n;;\r\nSocial;90;80\r\n",
        'start_s\tend_s\tlabel\tnote\n1:01.5\t0:01:10\t"Aggression"\tboth, hard\n',
    ],
)
def test_events_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "events.csv").write_text(text, encoding="utf-8")
    assert read_events(tmp_path / "events.csv") == ([Span(61.5, 70)], None)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2,agression", "line 2: write aggression"),
        ("5,2,social", "end_s no earlier"),
        ("soon,2,social", "start_s must be a number"),
        ("#N/A,2,social", "start_s must be a number"),
        ('1,"1,061",social', "thousands or decimals"),
        ("1,5,2,social", "more cells than the header"),
    ],
)
def test_a_faulty_event_is_named(tmp_path, row, cause):
    (tmp_path / "events.csv").write_text(f"start_s,end_s,label\n{row}\n")
    with pytest.raises(PenwatchError, match=cause):
        read_events(tmp_path / "events.csv")


@given(st.lists(st.tuples(st.integers(0, 80), st.integers(0, 20))))
def test_overlapping_spans_cover_each_moment_once(tenths):
    covered = {t for start, length in tenths for t in range(start, start + length)}
    found = shares(
        [Span(start / 10, (start + length) / 10) for start, length in tenths], np.arange(10)
    )
    assert found == pytest.approx([sum(t // 10 == s for t in covered) / 10 for s in range(10)])
