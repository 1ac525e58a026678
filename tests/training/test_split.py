import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from penwatch.errors import PenwatchError
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.training.datasets.copies import Thumbnail, find_copies
from penwatch.training.datasets.split import source_of, split_pictures
from penwatch.video.pictures import decode_picture, encode_jpeg

COPIES = {
    "mirrored": lambda p: p[:, ::-1],
    "flipped": lambda p: p[::-1],
    "turned": np.rot90,
    "tilted": lambda p: Image.fromarray(p).rotate(23, Image.BILINEAR),
    "tilted on a grown canvas": lambda p: Image.fromarray(p).rotate(
        -40, Image.BILINEAR, expand=True
    ),
    "blurred": lambda p: cv2.blur(p, (7, 7)),
    "darker, halved and compressed": lambda p: decode_picture(
        encode_jpeg(p[::2, ::2] // 2, 40), ""
    ),
}


@pytest.fixture(scope="module")
def frames():
    renderer = Renderer(live(Scenario(seconds=400, seed=2)))
    return [renderer.shot(time_s).pixels for time_s in range(0, 400, 100)]


@pytest.mark.parametrize("change", COPIES)
def test_a_copy_is_found_among_other_frames_of_a_fixed_camera(frames, change):
    copy = np.ascontiguousarray(COPIES[change](frames[0]))
    assert find_copies([Thumbnail.of(pixels) for pixels in (*frames, copy)]) == {(0, 4)}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("JPEGImages/north-pen_frame_000123.jpg", "north-pen"),
        ("valid/images/cam2_mp4-0017_jpg.rf.9a8b7c.jpg", "cam2_mp4"),
        ("obj_train_data/monday/frame_000004.PNG", "monday"),
        ("train/video3_12_flip_x.jpg", "video3"),
        *[
            (name, None)
            for name in ("IMG_1234.JPG", "images/val/0007.jpg", "lying_03.png", "9f3ac1.jpg")
        ],
    ],
)
def test_the_source_video_is_read_from_the_name(name, source):
    assert source_of(name) == source


@given(st.lists(st.integers(1, 30), min_size=2, max_size=9), st.randoms(), st.booleans())
def test_no_video_is_on_two_sides_however_the_set_was_split_before(lengths, random, was_split):
    names = [
        f"pen{video}_frame_{n}.jpg" for video, length in enumerate(lengths) for n in range(length)
    ]
    declared = [
        random.choice(["train", "val"]) if was_split and "_0." not in n else None for n in names
    ]
    parts = split_pictures(names, declared, set(), 0.2).parts
    train, val = (
        {n.split("_")[0] for n, p in zip(names, parts, strict=True) if p == part}
        for part in ("train", "val")
    )
    assert train
    assert val
    assert not train & val
    assert ("val", "train") not in zip(declared, parts, strict=True)


def test_the_papers_shares_are_met():
    names = [f"{n:x}q.jpg" for n in range(200)]
    parts = split_pictures(names, [None] * 200, set(), 0.2, 0.2).parts.tolist()
    assert [parts.count(part) for part in ("train", "val", "test")] == [120, 40, 40]


def test_copies_stay_together_by_their_look_or_their_name():
    names = [f"{n}{ending}.jpg" for n in range(10) for ending in ("", "_rot90", "_jpg.rf.ab12")]
    parts = split_pictures(names, [None] * 30, {(0, 29)}, 0.2).parts.reshape(10, 3)
    assert (parts == parts[:, :1]).all()
    assert parts[0, 0] == parts[9, 0]


def test_leakage_in_a_sets_own_split_is_reported_and_kept_out_of_the_scores():
    names, declared = (
        [f"{letter}.jpg" for letter in "abcdefghij"],
        ["train"] * 5 + ["val"] * 3 + ["test"] * 2,
    )
    split = split_pictures(names, declared, {(0, 5), (1, 9)}, 0.2)
    assert split.parts.tolist() == [
        "train",
        "",
        "train",
        "train",
        "train",
        "",
        "val",
        "val",
        "test",
        "test",
    ]
    assert [
        "of 3 val pictures, 1 are copies" in split.notes[0],
        "leaves out 1" in split.notes[1],
    ] == [True, True]


def test_one_video_holds_out_its_end_and_says_that_this_flatters():
    split = split_pictures([f"pen_frame_{n}.jpg" for n in range(20)], [None] * 20, set(), 0.2)
    assert split.parts.tolist() == ["train"] * 16 + ["val"] * 4
    assert "one video" in split.notes[0]


def test_one_picture_and_its_copy_are_too_few():
    with pytest.raises(PenwatchError, match="too few"):
        split_pictures(["a.jpg", "b.jpg"], [None, None], {(0, 1)}, 0.2)
