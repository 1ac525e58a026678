import numpy as np
import pytest

from penwatch.inference.local import LocalModel
from penwatch.tracking.settings import Settings
from penwatch.training.fit_sequence import labelled_windows
from penwatch.training.starter.activity_labels import spread_labels
from penwatch.training.starter.contact_sheets import write_sheets
from penwatch.training.starter.corpus import NO_BOXES, Example
from penwatch.training.tune_tracker import CHOICES
from penwatch.welfare.tree import is_abnormal, load_tree
from support import penwatch


def test_the_sequence_recipe_gives_a_model_that_ranks_fights_first(tmp_path):
    penwatch("train", "sequence", "--out", tmp_path, "--pens", 6)
    windows, fights = labelled_windows(7)
    scores = LocalModel(tmp_path / "aggression_lstm").infer(windows[:, 0].copy())["aggression"]
    assert scores[fights].mean() > scores[~fights].mean() + 0.3


def test_the_welfare_recipe_gives_a_tree_that_flags_a_poor_feeder(tmp_path):
    penwatch("train", "welfare", "--out", tmp_path / "tree.json", "--pens", 14)
    tree = load_tree(tmp_path / "tree.json")
    assert is_abnormal(tree, [0.1, 0.4, 0.4, 3])
    assert not is_abnormal(tree, [1, 0, 0, 1])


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
