import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from feeding import from_two_workers
from penwatch.boxes import centres, overlap
from penwatch.networks.catalogue import NETWORKS, Design
from penwatch.training.augment.feed import Feed
from penwatch.training.augment.mosaic import Mosaics
from penwatch.training.augment.tiles import Source
from penwatch.training.augment.weather import WEATHER, fog
from penwatch.training.checkpoint import Card, Checkpoint
from penwatch.training.detection_loss import detector_loss
from penwatch.training.example import EVERYWHERE, NO_BOXES, Example
from penwatch.training.export import detector_candidate
from penwatch.training.fit_detector import fit_detector
from penwatch.training.recipes import RECIPES
from penwatch.training.schedule import Schedule
from penwatch.training.starter.corpus import with_likely_neighbours
from penwatch.training.starter.crowds import Cutout, paste_crowd

CPU = torch.device("cpu")


def white_box(**changes):
    pixels = np.zeros((90, 120, 3), np.uint8)
    pixels[20:60, 10:70] = 255
    boxes, lying = np.array([[10, 20, 70, 60]], np.float32), np.array([[0, 1, 0]], np.float32)
    return replace(Example("a", pixels, boxes, lying, NO_BOXES, NO_BOXES), **changes)


def sources(example, chances=None):
    chances = {"mosaic": 0.1, "scale": 1, "mirror": 0.5} if chances is None else chances
    return [Source([example], 1, chances)]


def mosaics(example, chances=None, seed=0, side=96):
    return Mosaics(sources(example, chances), side, CPU, np.random.default_rng(seed))


@given(
    st.sets(st.sampled_from(["mirror", "flip", "rotation", "scale", "mosaic", "paste"])),
    st.integers(0, 99),
)
def test_boxes_follow_their_pixels_through_any_mix_of_changes(names, seed):
    pixels = np.zeros((150, 200, 3), np.uint8)
    pixels[30:60, 20:70] = 255
    example = white_box(pixels=pixels, boxes=np.array([[20, 30, 70, 60]], np.float32))
    pictures, animals, _ = mosaics(example, dict.fromkeys(names, 1), seed, 256).batch(1)
    white = pictures[0, 0] > 200
    unboxed = white & (animals.labelled[0].repeat_interleave(8, 0).repeat_interleave(8, 1) > 0)
    assert len(animals.boxes)
    for left, top, right, bottom in animals.boxes.round().int():
        assert white[top:bottom, left:right].float().mean() > 0.5
        unboxed[top:bottom, left:right] = False
    assert unboxed.sum() < 0.15 * white.sum()


def test_paste_adds_animals_with_their_activity():
    example = white_box(pixels=np.pad(white_box().pixels, ((0, 200), (0, 200), (0, 0))))
    _, animals, _ = mosaics(example, {"paste": 1}, side=320).batch(8)
    assert len(animals.boxes) > 12
    assert (animals.activities[:, 1] == 1).all()


@pytest.mark.parametrize("name", WEATHER)
def test_weather_changes_the_look_and_keeps_the_scene(name):
    torch.manual_seed(0)
    scene = torch.from_numpy(white_box().pixels).permute(2, 0, 1) / 300 + torch.rand(3, 90, 120) / 9
    changed = WEATHER[name](scene, np.random.default_rng(0))
    assert (changed - scene).abs().mean() > 0.003
    assert np.corrcoef(changed.flatten(), scene.flatten())[0, 1] > 0.9


def test_fog_falls_off_from_the_centre_as_in_the_papers_algorithm():
    dark, bright = (fog(torch.full((3, 400, 400), v), np.random.default_rng(0)) for v in (0.0, 1.0))
    depth = -torch.log(bright - dark)[0]
    assert depth[200, 0] / depth[200, 200] == pytest.approx((20 - 0.04 * 200) / 20, abs=1e-3)


def test_an_epoch_shows_every_picture_once():
    examples = [white_box(pixels=np.full((90, 120, 3), n, np.uint8)) for n in range(20)]
    pictures, _, _ = Mosaics([Source(examples, 1, {})], 128, CPU, np.random.default_rng(0)).batch(
        20
    )
    assert sorted(pictures[:, 0, 64, 64].tolist()) == list(range(20))


def test_the_aggression_papers_recipe_augments_half_of_the_pictures():
    untouched = np.prod([1 - chance for chance in RECIPES["aggression-paper"].chances.values()])
    assert untouched == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("name", NETWORKS)
def test_every_weight_of_every_network_gets_a_gradient(name):
    torch.manual_seed(0)
    network = Design(name, 0.125 if name == "yolov4" else 1).build()
    pictures, animals, fights = mosaics(white_box(), side=64).batch(2)
    sum(detector_loss(network(pictures / 255), animals, fights).values()).backward()
    assert all(weight.grad.abs().sum() > 0 for weight in network.parameters() if weight.ndim > 1)


@pytest.mark.parametrize("labelled", [True, False])
def test_each_head_learns_only_where_its_labels_exist(labelled):
    unlabelled = white_box(activities=np.zeros((1, 3), np.float32), fights=None)
    pictures, animals, fights = mosaics(white_box() if labelled else unlabelled).batch(4)
    parts = detector_loss(Design().build()(pictures / 255), animals, fights)
    assert parts["box"] > 0
    assert (parts["activity"] > 0) == (parts["fight"] > 0) == labelled


def test_a_doubtful_region_is_no_negative():
    _, sure, _ = mosaics(white_box()).batch(4)
    _, doubtful, _ = mosaics(white_box(doubtful=EVERYWHERE)).batch(4)
    assert doubtful.labelled.sum() < 0.8 * sure.labelled.sum()


def test_pasted_boxes_cover_what_was_pasted():
    cutout = Cutout(
        np.full((40, 60, 3), 255, np.uint8),
        np.pad(np.ones((100, 100), bool), 14),
        np.ones(3, np.float32),
    )
    crowd = paste_crowd(
        [cutout], np.ones(1), [np.zeros((9, 9, 3), np.uint8)], np.random.default_rng(1)
    )
    left_over = crowd.pixels[..., 0] > 160
    assert left_over.any()
    for left, top, right, bottom in np.r_[crowd.boxes, crowd.doubtful].astype(int):
        left_over[top:bottom, left:right] = False
    assert not left_over.any()


def test_a_pasted_visitor_gets_no_box():
    mask, floor = np.pad(np.ones((100, 100), bool), 14), [np.zeros((9, 9, 3), np.uint8)]
    sheep = Cutout(np.full((40, 60, 3), 255, np.uint8), mask, np.float32([1, 0, 0]))
    visitor = Cutout(
        np.tile(np.uint8([0, 0, 255]), (40, 60, 1)), mask, np.float32([0, 1, 0]), False
    )
    crowds = [
        paste_crowd([sheep, visitor], np.ones(2), floor, np.random.default_rng(n)) for n in range(6)
    ]
    assert any(((c.pixels[..., 2] > 180) & (c.pixels[..., 0] == 0)).sum() > 500 for c in crowds)
    assert not any(crowd.activities[:, 1].any() for crowd in crowds)


def test_in_a_flock_a_doubtful_box_is_a_sheep_unless_it_repeats_or_groups_others():
    sure = np.array([[0, 0, 20, 20], [22, 0, 42, 20]], np.float32)
    neighbour, repeat, group = [0, 15, 20, 35], [1, 1, 21, 21], [0, 0, 60, 22]
    doubtful = np.array([neighbour, repeat, group], np.float32)
    flock = with_likely_neighbours(
        white_box(boxes=sure, activities=np.eye(2, 3), doubtful=doubtful)
    )
    assert flock.boxes[2:].tolist() == [neighbour]
    assert flock.doubtful.tolist() == [repeat, group]
    assert not flock.activities[2].any()


def test_workers_cut_batches_that_differ_and_keep_their_labels():
    batches = from_two_workers(Feed(sources(white_box()), 96, CPU), size=3, count=4)
    assert len({pictures.tobytes() for pictures, _, _ in batches}) == 4
    for pictures, owners, boxes in batches:
        x, y = centres(boxes).astype(int).T
        assert pictures[owners, 0, y, x].min() == 255


@pytest.mark.parametrize(("recipe", "total"), [("farm", 100), ("aggression-paper", 400)])
def test_each_optimiser_learns_a_picture_and_a_run_resumes(tmp_path, recipe, total):
    torch.manual_seed(0)
    path, design, lines = tmp_path / "detector.safetensors", Design("yolov4", 0.0625), []
    example = white_box(
        pixels=white_box().pixels[:64, :64].copy(), boxes=np.float32([[10, 20, 64, 60]])
    )
    start, feed = Checkpoint(design, design.build()), Feed(sources(example, {}), 64, CPU)
    schedule = replace(RECIPES[recipe].schedule, batch=2, warm_up_steps=2, rate=0.01)
    for pictures in (4, 4, total):
        fit_detector(start, feed, replace(schedule, pictures=pictures), path, lines.append)
        start = Checkpoint.load(path)
    finished = [line for line in lines if line.startswith("100%")]
    assert (len(finished), start.pictures, start.design) == (2, total, design)
    cells = start.network.train()(next(feed.batches(2))[0] / 255)[0][0].detach().numpy()
    best = cells[:, cells[4].argmax()]
    assert overlap(best[None, :4], example.boxes) > 0.7
    assert best[5:].argmax() == 1


def test_fine_tuning_keeps_the_statistics_and_stays_nearer_home(tmp_path):
    torch.manual_seed(0)
    design, path = Design("yolov4", 0.0625), tmp_path / "detector.safetensors"
    home = design.build().eval()

    def drifts(home_given):
        schedule = Schedule(pictures=24, batch=2, rate=0.02, warm_up_steps=1, cool_down=0.01)
        start = Checkpoint(design, copy.deepcopy(home))
        fit_detector(start, Feed(sources(white_box()), 64, CPU), schedule, path, print, home_given)
        tuned = Checkpoint.load(path).network.state_dict()
        keys = ("stem.0.conv.weight", "stem.0.norm.running_mean")
        return [(tuned[key] - home.state_dict()[key]).norm().item() for key in keys]

    (held, frozen), (free, moved) = drifts(home), drifts(None)
    assert 0 < held < 0.7 * free
    assert frozen == 0 < moved


def test_training_ends_at_its_minutes_or_its_pictures_whichever_is_first():
    schedule = Schedule(minutes=2, pictures=1000, cool_down=0.5, warm_up_steps=10, rate=1)
    assert [schedule.share_done(*at) for at in ((60, 100), (6, 900), (999, 0))] == [0.5, 0.9, 1]
    rates = [schedule.rate_at(*at) for at in ((5, 0), (99, 0.4), (99, 0.75), (99, 1))]
    assert rates == pytest.approx([0.5, 1, 0.51, 0.01])


@pytest.mark.parametrize("design", [Design(), Design("shufflenetv2"), Design("yolov4", 0.0625, 64)])
def test_an_exported_network_gives_torchs_scores_and_only_what_it_was_taught(design):
    network, pictures = design.build().eval(), torch.randint(256, (1, 64, 64, 3), dtype=torch.uint8)
    card = Card(knows_activity=False, knows_fights=False)
    served = detector_candidate(Checkpoint(design, network, card)).open().infer(pictures.numpy())
    expected = network(pictures.permute(0, 3, 1, 2) / 255)[0].detach()
    assert list(served) == ["animals"]
    assert served["animals"][:, 4] == pytest.approx(expected[:, 4].sigmoid().numpy(), rel=0.05)
    assert not served["animals"][:, 5:].any()
