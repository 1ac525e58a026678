"""The kinds of pen that are learnt from and measured on. A seed decides all the rest."""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np

from penwatch.inference.model import PARALLEL_CALLS
from penwatch.simulator.kinds import Feeding, Floor, Illness, Light, View
from penwatch.simulator.scenario import LONGEST_S, Scenario

FIRST_TRAINING_SEED, FIRST_TUNING_SEED = 1_000_000, 2_000_000
AD_LIB_HOURS = 6


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    with ProcessPoolExecutor(PARALLEL_CALLS, get_context("spawn")) as pool:
        return list(pool.map(work, items))


def varied_scenario(seed: int, seconds: float, animals: tuple[int, int] = (2, 50)) -> Scenario:
    """Any view, light and floor, with groups of about ten the most likely."""
    rng = np.random.default_rng(seed)
    count = round(np.exp(rng.triangular(*np.log([animals[0], np.clip(10, *animals), animals[1]]))))
    return Scenario(
        seed=seed,
        seconds=seconds,
        animals=count,
        lame=int(count > 3 and rng.random() < 0.6),
        size=(640, 480) if rng.random() < 0.6 else (640, 360),
        view=list(View)[rng.choice(len(View))],
        light=Light.INFRARED if rng.random() < 0.3 else Light.DAY,
        floor=list(Floor)[rng.choice(len(Floor))],
        feeding=Feeding.TIMED if rng.random() < 0.6 else Feeding.AD_LIB,
        first_feeding_s=rng.uniform(0.1, 0.7) * seconds,
    )


def quarrelsome(seed: int, seconds: float = 300, animals: tuple[int, int] = (3, 25)) -> Scenario:
    """Many fights, and much that can be taken for one."""
    return replace(
        varied_scenario(seed, seconds, animals),
        fps=5,
        fights_per_hour=80,
        chases_per_hour=45,
        visits_per_hour=12,
        panics_per_hour=6,
    )


def at_the_edge(seed: int) -> Scenario:
    return replace(quarrelsome(seed), zoom=1.5)


def large_picture(seed: int) -> Scenario:
    return replace(quarrelsome(seed, 240), animals=25, view=View.OVERHEAD, size=(2560, 1440))


def crowded(seed: int) -> Scenario:
    return quarrelsome(seed, 240, (30, 50))


def lively(seed: int) -> Scenario:
    """For training: short, with a fight or a chase going on much of the time."""
    return replace(
        quarrelsome(seed, 150, (3, 40)),
        fights_per_hour=200,
        chases_per_hour=90,
        panics_per_hour=12,
        zoom=1.5 if seed % 5 == 0 else 1,
    )


def ailing(seed: int) -> Scenario:
    """About one in six is ill. Even seeds are seven minutes of a feeding, and odd ones ad lib."""
    pen = varied_scenario(seed, 420, (5, 25))
    rng = pen.rng("ailments")
    kinds = rng.choice(list(Illness), max(round(pen.animals / 6), 1), p=[0.3, 0.3, 0.3, 0.1])
    pen = replace(pen, fps=5, lame=0, ill=tuple(map(Illness, kinds)), mildest=0.5)
    if seed % 2:
        return replace(
            pen,
            seconds=3600 * AD_LIB_HOURS,
            feeding=Feeding.AD_LIB,
            fights_per_hour=4,
            chases_per_hour=2,
            visits_per_hour=0.5,
        )
    return replace(pen, feeding=Feeding.TIMED, first_feeding_s=rng.uniform(20, 80))


def healthy_day(seed: int, day: int) -> Scenario:
    """A day on which nobody is ill and nobody fights. Odd seeds are fed ad lib."""
    return replace(
        varied_scenario(seed, LONGEST_S, (5, 16)),
        seed=1000 * seed + day,
        fps=5,
        lame=0,
        feeding=Feeding.AD_LIB if seed % 2 else Feeding.TIMED,
        first_feeding_s=7200,
        fights_per_hour=0,
        chases_per_hour=2,
        visits_per_hour=0.5,
        panics_per_hour=0.1,
    )
