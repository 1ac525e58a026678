import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch import mot
from penwatch.errors import PenwatchError
from penwatch.tracking.hindsight import finished
from support import penwatch

ROWS = [[1, -1, 10.5, 20, 110.5, 60, 0.9], [2, -1, 12, 20, 112, 60, 0.75]]


@pytest.fixture
def sequence(tmp_path):
    """One walks right, and one lies still but is hidden from frame 20 to 59."""
    (tmp_path / "det").mkdir()
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nFrameRate = 5\nimWidth=900\nimHeight=500\n")
    rows = [f"{frame},-1,{50 + 5 * frame},100,100,40,0.9" for frame in range(1, 81)]
    rows += [f"{frame},-1,300,300,100,40,0.8" for frame in range(1, 81) if not 20 <= frame < 60]
    (tmp_path / "det" / "det.txt").write_text("\n".join(rows))
    return tmp_path


@pytest.mark.parametrize(
    ("options", "counts"),
    [([], [80, 80]), (["--online"], [80, 40]), (["--method", "centroid"], [40, 40])],
)
def test_each_method_keeps_the_two_ids(sequence, options, counts):
    penwatch("track", sequence, "--out", sequence / "tracks.txt", *options)
    rows = np.loadtxt(sequence / "tracks.txt", delimiter=",")
    walker, resting = (rows[rows[:, 1] == track] for track in (1, 2))
    assert [len(walker), len(resting)] == counts
    assert walker[:, 2] == pytest.approx(50 + 5 * walker[:, 0], abs=1)
    assert (resting[:, 2:6] == [300, 300, 100, 40]).all()


@given(st.integers(0, 999), st.sampled_from([5, 25]))
def test_hindsight_steadies_a_resting_box_and_keeps_up_with_a_dash(seed, fps):
    frames = np.arange(20 * fps)
    left = 400 * np.clip(frames / fps - 10, 0, 1)
    truth = np.c_[left, 0 * left, left + 100, 0 * left + 40]
    noisy = truth + np.random.default_rng(seed).normal(0, 3, truth.shape)
    errors = finished(np.c_[frames, 0 * left + 1, noisy, 0 * left + 1], fps)[:, mot.BOX] - truth
    assert errors.std() < 2
    assert np.abs(errors).max() < 25


@given(st.integers(0, 999))
def test_hindsight_undoes_a_swap_where_one_steps_over_another(seed):
    frames = np.arange(150)
    resting = np.tile([300.0, 0, 400, 40], (150, 1))
    walking = resting + 2 * (frames[:, None] - 75) * np.array([1, 0, 1, 0])
    noise = np.random.default_rng(seed).normal(0, 2, (300, 4))
    swapped = np.r_[1 + (frames > 75), 2 - (frames > 75)]
    rows = np.c_[np.tile(frames, 2), swapped, np.r_[resting, walking] + noise, np.ones(300)]
    mended = finished(rows, 5)
    assert np.abs(mended[mended[:, mot.ID] == 1, mot.BOX] - resting).max() < 15


def test_tracks_are_scored_by_how_long_they_keep_an_identity(tmp_path):
    def rows(ids):
        return "".join(f"{n},{track},0,0,50,50,1,1,1\n" for n, track in enumerate(ids, 1))

    (tmp_path / "gt").mkdir()
    (tmp_path / "gt" / "gt.txt").write_text(rows([1] * 8))
    (tmp_path / "found.txt").write_text(rows([5] * 4 + [6] * 4))
    # Every box is found, and half of them are associated: HOTA is the root of a half.
    result = penwatch("evaluate", "tracks", tmp_path, tmp_path / "found.txt")
    assert result.stdout == "IDF1 50.0, HOTA 70.7, 2 ids\n"


def test_a_long_gap_to_another_place_is_not_bridged():
    rows = np.array([[1, 1, 0, 0, 100, 40, 1], [50, 1, 500, 0, 600, 40, 1]], float)
    assert finished(rows, 5).tolist() == rows.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "2,-1,12,20,100,40,0.75,-1,-1,-1\n1,-1,10.5,20,100,40,0.9,-1,-1,-1",
        "\ufeffPen 3\r\nframe;id;x;y;w;h;score\r\n"
        "1;-1;10,5;20;100;40;0,9\r\n;;;;;;\r\n2;-1;12;20;100;40;0,75\r\n",
        "1.0 -1 10.5 20 100 40 0.9\n\n2\t-1\t12\t20\t100\t40\t0.75\n",
    ],
)
def test_rows_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "det.txt").write_bytes(text.encode())
    assert mot.read_rows(tmp_path / "det.txt").tolist() == ROWS


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,-1,10,20", "expected frame"),
        ("2,-1,10,,5,5,1,1", "expected frame"),
        ("2,-1,10,20,5,5,#N/A", "expected frame"),
        ("2;-1;1.187;20;5;5;0,9", "expected frame"),
        ("2.5,-1,10,20,5,5,1", "not a frame number"),
        ("2,-1,10,20,0,5,1", "width and a height"),
        ("2,-1,nan,20,5,5,1", "width and a height"),
        ("2,-1,10,20,5,5,87", "from 0 to 1"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    (tmp_path / "det.txt").write_text(f"1,-1,10,20,5,5,1\n{row}")
    with pytest.raises(PenwatchError, match=f"line 2: .*{cause}"):
        mot.read_rows(tmp_path / "det.txt")


def test_the_frame_rate_is_never_guessed(tmp_path):
    with pytest.raises(PenwatchError, match="--fps"):
        mot.read_info(tmp_path, None)
