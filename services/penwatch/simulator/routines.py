"""What an animal does when left alone. A script is a generator that yields once for each step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from penwatch.activity import EATING, LYING
from penwatch.simulator.flock import ARRIVED_M, STEP_S, Flock, Intent
from penwatch.simulator.kinds import Feeding, Illness
from penwatch.simulator.scenario import Scenario

Script = Iterator[None]


@dataclass
class World:
    scenario: Scenario
    flock: Flock
    rng: np.random.Generator
    time_s: float = 0.0
    claimed_places: set[int] = field(default_factory=set)

    @property
    def feed_is_out(self) -> bool:
        return self.scenario.feed_is_out(self.time_s)


def wait(seconds: float, until: Callable[[], bool] = bool) -> Script:
    for _ in range(round(seconds / STEP_S)):
        yield
        if until():
            return


def go(
    world: World, animal: int, intent: Intent, patience_s: float, near_m: float = 0.25
) -> Script:
    world.flock.intend(animal, intent)
    yield from wait(patience_s, lambda: world.flock.distance_left_m(animal) < near_m)


def daily_life(world: World, animal: int) -> Script:
    """Eat, stand about, stroll and rest.

    A lame animal eats less, and walks or lies instead. A dull one eats less and lies longer. A
    restless one neither feeds nor lies for long.
    """
    rng, flock = world.rng, world.flock
    lame, dull, restless = (
        flock.degree(kind)[animal] for kind in (Illness.LAME, Illness.DULL, Illness.RESTLESS)
    )
    appetite = world.scenario.rng(f"appetite {animal}").uniform(0.75, 0.97)
    appetite *= 1 - 0.95 * lame - 0.9 * dull - 0.5 * restless
    stays_down = dull or (lame and world.scenario.rng(f"temper {animal}").random() < 0.4)
    ad_lib = world.scenario.feeding is Feeding.AD_LIB
    while True:
        if world.feed_is_out:
            if rng.random() < appetite:
                staying = (1 - 0.9 * lame - 0.6 * dull - 0.7 * restless) ** 2
                yield from _eat(world, animal, rng.uniform(40, 140) * staying)
            elif stays_down:
                yield from _rest(world, animal, rng.uniform(20, 90))
            else:
                yield from _stroll(world, animal)
                yield from _stand(world, animal, rng.uniform(3, 12) * (1 + lame))
            continue
        choice = rng.random()
        if ad_lib and choice < 0.25 * appetite:
            staying = 1 - 0.6 * lame - 0.4 * (dull + restless)
            yield from _eat(world, animal, rng.uniform(60, 300) * staying)
        elif choice > 0.72:
            yield from _rest(world, animal, rng.uniform(90, 700) * (1 + dull - 0.85 * restless))
        else:
            yield from _stroll(world, animal)
            yield from _stand(world, animal, rng.uniform(3, 35))


def _stand(world: World, animal: int, seconds: float) -> Script:
    world.flock.intend(animal, Intent(head_drop=world.rng.uniform(-0.1, 0.25)))
    yield from _look_about(world, animal, seconds, 0.7)


def _look_about(world: World, animal: int, seconds: float, reach: float) -> Script:
    """Stay put until the time is up or feed arrives."""
    end_s, was_out = world.time_s + seconds, world.feed_is_out
    while world.time_s < end_s and world.feed_is_out <= was_out:
        world.flock.gaze[animal] = world.rng.uniform(-reach, reach)
        yield from wait(world.rng.uniform(1.5, 8))
    world.flock.gaze[animal] = 0


def _stroll(world: World, animal: int) -> Script:
    rng = world.rng
    pace = rng.uniform(1.2, 2) if rng.random() < 0.06 else rng.uniform(0.3, 0.7)
    spots = world.flock.layout.spots(rng, 2, 0.5)
    goal = spots[np.abs(spots - world.flock.position[animal]).argmin()]
    yield from go(world, animal, Intent(goal, pace, head_drop=rng.uniform(0, 0.25)), 12)


def _rest(world: World, animal: int, seconds: float) -> Script:
    flock, was_out = world.flock, world.feed_is_out
    spots = flock.layout.spots(world.rng, 6, 0.55)
    room = np.abs(spots[:, None] - np.delete(flock.position, animal)).min(1)
    yield from go(world, animal, Intent(spots[np.abs(room - 1.1).argmin()], 0.45), 15)
    flock.intend(animal, Intent())
    yield from wait(1.5)
    if world.feed_is_out > was_out:
        return
    flock.intend(animal, Intent(activity=LYING, head_drop=float(world.rng.choice([0, 0.1, 0.5]))))
    yield from _look_about(world, animal, seconds, 1.2)


def _eat(world: World, animal: int, seconds: float) -> Script:
    flock, rng = world.flock, world.rng
    places = flock.layout.places
    free = [place for place in range(len(places)) if place not in world.claimed_places]
    place = free[(np.abs(places[free] - flock.position[animal]) + rng.random(len(free))).argmin()]
    inward = 1j if places[place].imag == 0 else -1j
    stand_at = places[place] + inward * (0.2 + 0.52 * flock.sizes[animal])
    facing = float(np.angle(-inward)) + rng.uniform(-0.2, 0.2)
    fed_at_set_time = world.feed_is_out
    world.claimed_places.add(place)
    try:
        pace = rng.uniform(0.7, 1.5) if fed_at_set_time else rng.uniform(0.4, 0.7)
        yield from go(world, animal, Intent(stand_at + 0.6 * inward, pace), 20, 0.35)
        yield from go(world, animal, Intent(stand_at, 0.5, facing), 6, 2 * ARRIVED_M)
        if flock.distance_left_m(animal) > 0.3:
            return
        end_s = world.time_s + seconds
        while world.time_s < end_s and world.feed_is_out >= fed_at_set_time:
            flock.intend(
                animal, Intent(stand_at, 0.3, facing, EATING, float(rng.choice([0.85, 1.0])))
            )
            yield from wait(rng.uniform(0.6, 2.5))
            if rng.random() < 0.02:
                flock.intend(animal, Intent(stand_at, 0.3, facing))
                yield from wait(rng.uniform(2, 5))
        if not world.feed_is_out or rng.random() < 0.3 + flock.lameness[animal]:
            yield from go(world, animal, Intent(stand_at + 0.8 * inward, 0.4, facing), 4)
    finally:
        world.claimed_places.discard(place)
