import numpy as np

from penwatch.inference.local import LocalModel
from penwatch.tracking.settings import Settings
from penwatch.training.activity_labels import spread_labels
from penwatch.training.corpus import NO_BOXES, Example
from penwatch.training.fit_sequence import labelled_windows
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


def test_labels_spread_only_to_boxes_that_the_classifier_is_sure_of():
    rng = np.random.default_rng(0)
    kinds = rng.normal(size=(4, 200))
    labels = {("a", box): box % 4 for box in range(80)}
    features = {key: kinds[label] + rng.normal(0, 0.1, 200) for key, label in labels.items()}
    features |= {("b", 0): kinds[1], ("b", 1): kinds.mean(0), ("b", 2): kinds[3]}
    unknown = Example("b", None, np.zeros((4, 4)), None, NO_BOXES, None)
    (spread,) = spread_labels([unknown], features, labels)
    assert spread.activities.tolist() == [[0, 1, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0]]
