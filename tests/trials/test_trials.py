from dataclasses import replace

from penwatch.inference.source import ModelSource
from penwatch.simulator.detections import simulated_detections, true_boxes
from penwatch.simulator.kinds import Illness
from penwatch.simulator.life import live
from penwatch.simulator.scenario import Scenario
from penwatch.training.aggression.fit import GRID
from penwatch.training.aggression.simulated import simulated_lesson
from penwatch.trials import sampling
from penwatch.trials.fights import fight_tally
from penwatch.trials.filming import Film, frame_times_s
from penwatch.trials.illness import illness_tally, watched
from serving import QUARREL
from support import penwatch


def test_episodes_are_credited_only_to_the_fights_that_they_match():
    life = live(Scenario(seed=11, seconds=200, fps=5, fights_per_hour=60, panics_per_hour=30))
    film = Film(
        life,
        list(simulated_detections(life, 5, 0.5)),
        true_boxes(life, frame_times_s(life.scenario)),
    )
    tally, _ = fight_tally(film, ModelSource())
    assert tally["found"] == tally["right_pair"] == tally["fights"] > 1
    assert tally["panics_reported"] == tally["panics"] > 0 == tally["false"]

    late = [replace(e, start_s=e.start_s - 15, end_s=e.end_s - 15) for e in life.events]
    wrong, _ = fight_tally(replace(film, life=replace(life, events=late)), ModelSource())
    assert (wrong["found"], wrong["false"]) == (0, tally["found"])


def test_flags_are_credited_only_to_the_animals_that_are_ill():
    scenario = Scenario(seed=2, fps=5, lame=0, ill=(Illness.DULL, Illness.DOWNED), mildest=0.9)
    pen = watched(scenario, ModelSource(), filmed=False)
    tally, error, _ = illness_tally(pen)
    assert (tally["ill_flagged"], tally["downed_down"], tally["healthy_flagged"]) == (2, 1, 0)
    assert error < 3
    assert (
        illness_tally(replace(pen, life=replace(pen.life, illness={})))[0]["healthy_flagged"] == 2
    )


def test_a_simulated_lesson_blames_the_pair_that_charges():
    lesson = simulated_lesson(GRID, 0, 1)
    peaks = lesson.features[..., 5].astype(float).max((1, 2))
    assert peaks[lesson.answers > 0.5].mean() > 1.3 * peaks[lesson.answers == 0].mean()


def test_the_sampling_trial_compares_fewer_looks_with_every_frame_of_one_video():
    scenario = replace(QUARREL, seconds=20, fps=15)
    every, few = sampling._both(ModelSource(), scenario)
    assert every.looks == 300 > 1.5 * few.looks
    assert every.true_episodes == len(every.episodes) > 0
    assert sampling._column([(every, few)])["Episodes kept"] == "1/1"

    blind = replace(every, episodes=[], distance_px=every.distance_px / 2, idf1=every.idf1 - 0.1)
    column = sampling._column([(every, blind)])
    assert column["Episodes kept"] == "0/1"
    assert (column["Distance"][:6], column["IDF1, points"][:5]) == ("-50.0%", "-10.0")


def test_the_identity_trial_runs_from_the_command_line():
    table = penwatch("evaluate", "identity", "--hours", 0.02, "--pens", 0, "--seed", 5).stdout
    assert "25 for 25" in table
