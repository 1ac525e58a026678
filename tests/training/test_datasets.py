"""One picture of 200 by 100 with a lying and an eating sheep, as each tool saves it."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penwatch.errors import PenwatchError
from penwatch.text_rows import split_row
from penwatch.training.classes import KINDS, kind_of, parse_class_map
from penwatch.training.datasets.reading import Reading, open_sets
from penwatch.training.datasets.voc import write_voc
from penwatch.video.pictures import encode_jpeg

JPEG = encode_jpeg(np.zeros((100, 200, 3), np.uint8))
BOXES = [[20, 10, 60, 50], [100, 40, 180, 80]]
ROWS = "1 0.2 0.3 0.2 0.4\n0 0.7 0.6 0.4 0.4\n"
NAMES = "eating\nlaying\nstanding\n"


def coco(file_name="a.jpg", names=("Lying", "Eating"), attributes=({}, {}), scale=1):
    document = {
        "categories": [{"id": 0, "name": "my-project"}]
        + [{"id": 4 + n, "name": name} for n, name in enumerate(names)],
        "images": [{"id": 0, "file_name": file_name, "width": 200 * scale, "height": 100 * scale}],
        "annotations": [
            {
                "image_id": 0,
                "category_id": 4 + n,
                "bbox": [scale * v for v in bbox],
                "iscrowd": 0,
                "attributes": attributes[n],
            }
            for n, bbox in enumerate([[20, 10, 40, 40], [100, 40, 80, 40]])
        ],
    }
    return json.dumps(document, indent=1)


def voc(file_name="a.jpg", width=200, height=100, names=("lying", "EATING")):
    objects = "".join(
        f"<object><name>{name}</name><difficult>0</difficult><bndbox><xmin>{x0}</xmin><xmax>{x1}.0"
        f"</xmax><ymin>{y0}</ymin><ymax>{y1}</ymax></bndbox></object>\n"
        for name, (x0, y0, x1, y1) in zip(names, BOXES, strict=True)
    )
    size = f"<size><width>{width}</width><height>{height}</height></size>"
    return f"<annotation>\n<filename>{file_name}</filename>{size}\n{objects}</annotation>"


SAVED = {
    "Roboflow YOLO": (
        "val",
        {
            "data.yaml": "train: ../train/images\nnc: 3\nnames: ['Eating', 'Laying', 'Standing']\n",
            "README.roboflow.txt": "Exported",
            "valid/images/a_jpg.rf.1f.jpg": JPEG,
            "valid/labels/a_jpg.rf.1f.txt": ROWS.strip(),
        },
    ),
    "Roboflow YOLO outlines": (
        "train",
        {
            "data.yaml": "names: [eating, lying]",
            "train/images/a.jpg": JPEG,
            "train/labels/a.txt": "1 0.1 0.1 0.3 0.2 0.2 0.5\n0 0.5 0.4 0.9 0.4 0.9 0.8 0.5 0.8",
        },
    ),
    "Roboflow Darknet": (
        "test",
        {"test/_darknet.labels": NAMES, "test/a.jpg": JPEG, "test/a.txt": ROWS},
    ),
    "Roboflow COCO": ("train", {"train/_annotations.coco.json": coco(), "train/a.jpg": JPEG}),
    "Roboflow VOC": ("val", {"valid/a.xml": voc(), "valid/a.jpg": JPEG}),
    "CVAT YOLO 1.1": (
        "train",
        {
            "obj.names": NAMES,
            "obj.data": "classes = 3\nnames = data/obj.names\n",
            "train.txt": "data/obj_train_data/frame_000000.PNG\n",
            "obj_train_data/frame_000000.PNG": JPEG,
            "obj_train_data/frame_000000.txt": ROWS,
        },
    ),
    "CVAT Ultralytics with track ids": (
        "val",
        {
            "data.yaml": "Validation: Validation.txt\nnames:\n  1: lying\n  0: eating\npath: .\n",
            "images/Validation/a.jpg": JPEG,
            "labels/Validation/a.txt": ROWS.replace("\n", " 17\n"),
        },
    ),
    "CVAT COCO with attributes": (
        None,
        {
            "annotations/instances_default.json": coco(
                names=["sheep"] * 2,
                attributes=[{"occluded": False, "activity": "lying"}, {"activity": "eating"}],
            ),
            "images/default/a.jpg": JPEG,
        },
    ),
    "CVAT VOC": (
        "val",
        {
            "labelmap.txt": "background:0,0,0::\n",
            "ImageSets/Main/val.txt": "a\n",
            "Annotations/a.xml": voc(),
            "JPEGImages/a.jpg": JPEG,
        },
    ),
    "LabelImg YOLO on Windows": (
        None,
        {
            "classes.txt": "\ufeffeating\r\nLying_Sheep \r\ndog\r\n\r\n",
            "A.JPG": JPEG,
            "a.txt": "\r\n" + ROWS.replace("\n", "\r\n").replace(".", ","),
            "._a.txt": b"\x00\x05",
        },
    ),
    "LabelImg VOC, renamed and with no size": (
        None,
        {"labels/b.xml": voc("C:\\old\\a.jpg", 0, 0), "b.png": JPEG},
    ),
    "COCO from Windows, pictures since halved": (
        None,
        {"set.json": coco("D:\\farm\\a.jpg", scale=2), "pictures/a.jpg": JPEG},
    ),
}


def saved(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def read(path, *pairs, **more):
    with open_sets([path], Reading(parse_class_map(pairs), **more)) as (pictures, notes):
        return [p.load() for p in pictures], [p.sheet.split for p in pictures], notes


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("tool", SAVED)
def test_every_tools_files_give_the_same_boxes(tmp_path, tool, zipped):
    split, files = SAVED[tool]
    path = saved(tmp_path / "set", files)
    if zipped:
        path = tmp_path / shutil.make_archive(path, "zip", tmp_path, "set")
    (example,), splits, notes = read(path)
    assert example.boxes == pytest.approx(np.array(BOXES), abs=1e-3)
    assert example.activities.tolist() == [[0, 1, 0], [0, 0, 1]]
    assert (example.fights, splits, notes) == (None, [split], [])


def yolo(rows=ROWS, **more):
    return {"classes.txt": NAMES, "a.jpg": JPEG, "a.txt": rows} | more


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.jpg": JPEG, "a.txt": ROWS}, "never guessed; give it with --names"),
        (yolo(**{"data.yaml": "names: [standing, laying, eating]"}), "list different classes"),
        (yolo(**{"data.yaml": "nc: 4\nnames: [a]"}), r"data.yaml: names must list"),
        (yolo(ROWS + "\n3 0.5 0.5 0.1 0.1"), r"a.txt, line 4: class 3 is not among the 3"),
        (yolo("0 100 50 20 20"), r"a.txt, line 1: 100 is not a share"),
        (yolo("0 0.5 0.5 0.1"), r"a.txt, line 1: .* found 4 fields"),
        (yolo(ROWS + "0 0.5 0.5 0 0.1"), r"a.txt, line 3: the box needs a width"),
        (yolo("0 nan 0.5 0.1 0.1"), r"a.txt, line 1: the box needs"),
        (yolo("0 -0.5 0.5 0.1 0.1"), r"a.txt, line 1: the box lies outside"),
        (yolo("sheep 0.5 0.5 0.1 0.1"), r"a.txt, line 1: expected numbers"),
        (yolo("x\n" * 9), "line 5: [^;]*; and 4 more"),
        (yolo(**{"a.jpg": b"broken"}), "a.jpg is not a picture"),
        (yolo(**{"a.xml": voc()}), "yolo and voc labels; choose with --format"),
        (
            {"a.jpg": JPEG, "a.xml": voc(names=("lying", "not eating"))},
            "a.xml, line 4: say what 'not eating' means",
        ),
        (
            {"a.jpg": JPEG, "a.xml": voc().replace("<ymin>40", "<ymin>x")},
            "a.xml, line 4: needs a bndbox",
        ),
        ({"a.jpg": JPEG, "a.xml": voc()[:-5]}, "a.xml, line 5: this is not valid XML"),
        ({"a.jpg": JPEG, "a.xml": voc(width=100, height=200)}, "turned or cropped"),
        ({"b.jpg": JPEG, "a.json": coco()}, "the picture a.jpg is not in the set"),
        ({"a.jpg": JPEG, "a.json": coco()[:-9]}, r"a.json, line \d+: Expecting"),
        (
            {"a.jpg": JPEG, "a.json": coco().replace("80,", "null,")},
            r"a.json, line 40, annotation 2",
        ),
        ({"a.jpg": JPEG, "a.json": coco(), "b.json": coco()}, "a.jpg is labelled twice"),
        ({"x/a.jpg": JPEG, "y/a.jpg": JPEG, "a.json": coco()}, "could be about"),
        ({"a.json": coco()}, "export the set with its images"),
        ({"a.jpg": JPEG}, "holds no YOLO, COCO or Pascal VOC labels"),
    ],
)
def test_a_bad_set_is_refused_with_its_file_and_line(tmp_path, files, cause):
    with pytest.raises(PenwatchError, match=cause):
        read(saved(tmp_path, files))


def test_each_folder_keeps_its_own_class_order(tmp_path):
    files = {f"{day}/{name}": content for day in "12" for name, content in yolo().items()}
    examples, _, _ = read(saved(tmp_path, files | {"2/classes.txt": "lying\nstanding\n"}))
    assert [example.activities.argmax(1).tolist() for example in examples] == [[1, 2], [0, 1]]


def test_an_empty_label_file_is_a_background_and_a_missing_one_is_not(tmp_path):
    examples, _, (note,) = read(
        saved(tmp_path, yolo(**{"b.jpg": JPEG, "b.txt": "", "c.jpg": JPEG}))
    )
    assert [(e.name, len(e.boxes)) for e in examples] == [("a.jpg", 2), ("b.jpg", 0)]
    assert "left out: 1" in note


def test_linked_folders_are_read_and_a_run_saved_in_the_set_is_not(tmp_path):
    saved(tmp_path / "disk", yolo(**{"b.txt": ROWS}))
    saved(
        tmp_path / "set",
        {"run/run.json": "{}", "run/held_out/a.jpg": JPEG, "run/held_out/a.xml": voc()},
    )
    (tmp_path / "set" / "linked").symlink_to(tmp_path / "disk")
    (tmp_path / "disk" / "loop").symlink_to(tmp_path / "set")
    examples, _, (note,) = read(tmp_path / "set")
    assert [example.name for example in examples] == ["linked/a.jpg"]
    assert "no picture were left out: 1" in note


def test_a_set_of_fights_alone_says_nothing_about_animals(tmp_path):
    saved(tmp_path, yolo(**{"classes.txt": "person\nbutting\n"}))
    (example,), _, _ = read(tmp_path, "Butting=fight", "0=ignore")
    assert example.fights == pytest.approx(np.array(BOXES[:1]))
    assert not example.labels_animals


def test_what_is_written_reads_back(tmp_path):
    (example,), _, _ = read(
        saved(tmp_path / "in", {"a.jpg": JPEG, "a.xml": voc(names=("ewe", "fight"))})
    )
    write_voc([example], tmp_path / "out")
    (again,), _, _ = read(tmp_path / "out")
    assert (again.boxes.tolist(), again.fights.tolist()) == (BOXES[:1], BOXES[1:])
    assert not again.activities.any()


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *[
            (name, "lying")
            for name in ("laying", "Lying", "LYING DOWN", "sheep-laying", "lambLying")
        ],
        ("Aggressive behavior", "aggression"),
        ("Lamb", "sheep"),
        *[
            (name, None)
            for name in ("sheep dog", "non-aggressive", "standing/eating", "0", "", "down")
        ],
    ],
)
def test_a_name_is_understood_whole_or_not_at_all(name, kind):
    assert kind_of(name, {}) == (KINDS.index(kind) if kind else None)


@given(
    st.lists(st.floats(0, 1), min_size=4, max_size=4),
    st.sampled_from(
        [(" ", "."), ("\t", "."), (",", "."), (", ", "."), (";", ","), (" ", ","), ("  ", ".")]
    ),
)
def test_a_row_reads_the_same_with_any_separator_and_decimal_mark(values, style):
    separator, mark = style
    text = separator.join(["2", *(repr(value).replace(".", mark) for value in values)])
    assert list(map(float, split_row(text))) == [2, *values]
