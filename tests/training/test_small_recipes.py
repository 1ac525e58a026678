from pathlib import Path

import numpy as np
import pytest

from penwatch.tracking.settings import Settings
from penwatch.training.starter.activity_labels import spread_labels
from penwatch.training.starter.contact_sheets import write_sheets
from penwatch.training.starter.corpus import NO_BOXES, Example
from penwatch.training.tune_tracker import CHOICES
from penwatch.welfare.tree import drawn, is_abnormal, load_tree
from support import penwatch


def test_the_welfare_recipe_gives_a_tree_that_flags_a_poor_feeder(tmp_path):
    penwatch("train", "welfare", "--out", tmp_path / "tree.json", "--pens", 8)
    tree = load_tree(tmp_path / "tree.json")
    assert is_abnormal(tree, [0.1, 0.4, 0.4, 3])
    assert not is_abnormal(tree, [1, 0, 0, 1])


def test_a_farm_s_own_labels_give_a_tree_that_looks_both_ways(tmp_path):
    walks = np.linspace(0, 3, 60)
    rows = [
        f"1;1;0;0;{w:.2f};{'Normal' if 0.5 < w < 2 else 'ABNORMAL'}".replace(".", ",")
        for w in walks
    ]
    header = "Track;Eating vs mates;standing_over_mates;lying_over_mates;distance_vs_mates;Label"
    (tmp_path / "meals.csv").write_text(
        "\r\n".join(["Shed 3", header, "9;0;0;0;1;", ";;;;;", *rows])
    )
    result = penwatch("train", "welfare", tmp_path / "meals.csv", "--out", tmp_path / "tree.json")
    tree = load_tree(tmp_path / "tree.json")
    assert [is_abnormal(tree, [1, 0, 0, walk]) for walk in (0.2, 1, 2.5)] == [True, False, True]
    assert drawn(tree) in result.stdout


def test_the_docs_draw_the_shipped_tree():
    assert drawn(load_tree()) in (Path(__file__).parents[2] / "docs" / "welfare.md").read_text()


def test_the_tracker_recipe_writes_settings_that_load(tmp_path):
    penwatch("train", "tracker", "--out", tmp_path / "settings.json", "--pens", 1)
    tuned = vars(Settings.load(tmp_path / "settings.json"))
    assert all(tuned[name] in values for name, values in CHOICES.items())


@pytest.fixture
def labelled():
    """Eighty labelled boxes, then one that looks lying, one that is doubtful and one unclear."""
    rng = np.random.default_rng(0)
    kinds = rng.normal(size=(4, 200))
    labels = {("a", box): box % 4 for box in range(80)}
    features = {key: kinds[label] + rng.normal(0, 0.1, 200) for key, label in labels.items()}
    features |= {("b", 0): kinds[1], ("b", 1): kinds.mean(0), ("b", 2): kinds[3]}
    return features, labels


def test_labels_spread_only_to_boxes_that_the_classifier_is_sure_of(labelled):
    unknown = Example("b", None, np.zeros((4, 4)), None, NO_BOXES, None)
    (spread,) = spread_labels([unknown], *labelled)
    assert spread.activities.tolist() == [[0, 1, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]


def test_a_sheet_leads_with_the_likeliest_unlabelled_crop(labelled, tmp_path):
    write_sheets(dict.fromkeys(labelled[0], np.zeros((140, 140, 3), np.uint8)), *labelled, tmp_path)
    assert (tmp_path / "lying.csv").read_text().split() == ["b,0,", "b,1,", "b,2,"]
