"""What two animals do together: fights, and the friendly things that can be taken for one."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from penwatch.simulator.flock import Intent
from penwatch.simulator.routines import Script, World, go, wait

# An encounter yields True for the steps that count as the event, and None around them.
Steps = Iterator[Literal[True] | None]
Encounter = Callable[[World, int, int], Steps]


def fight(world: World, first: int, second: int) -> Steps:
    """Either head to head, or one animal ramming the other's flank. The loser makes off."""
    flock, rng = world.flock, world.rng
    head_on = rng.random() < 0.7
    if head_on:
        yield from _face_off(world, first, second, rng.uniform(0.7, 0.85))
    else:
        flock.intend(second, Intent())
        yield from go(world, first, Intent(flock.position[second], 0.8), 8, 1.35)
    if abs(flock.position[first] - flock.position[second]) > 2 or _is_blocked(world, first, second):
        return
    for _ in range(rng.integers(2, 5)):
        yield from _counted(_ram(world, first, second, head_on))
    loser = second if not head_on or rng.random() < 0.7 else first
    flock.intend(first + second - loser, Intent())
    yield from flee(world, loser, flock.position[first + second - loser], rng.uniform(0.6, 1.3))


def chase(world: World, suitor: int, ewe: int) -> Steps:
    """Courtship: she walks or trots off and stops, and he follows with his nose at her tail."""
    flock, rng = world.flock, world.rng
    flock.intend(ewe, Intent())
    yield from go(world, suitor, Intent(flock.position[ewe], 0.8), 8, 1.4)
    for _ in range(rng.integers(2, 5)):
        pace = rng.uniform(0.6, 1.5)
        flock.intend(ewe, Intent(flock.layout.spots(rng, 1, 0.8)[0], pace))
        for _ in wait(rng.uniform(3, 6)):
            tail = flock.position[ewe] - 1.05 * flock.sizes[ewe] * np.exp(1j * flock.heading[ewe])
            flock.intend(suitor, Intent(tail, 1.15 * pace, head_drop=0.3))
            yield True


def greeting(world: World, first: int, second: int) -> Steps:
    """Nose to nose for a few seconds."""
    yield from _face_off(world, first, second, 0.62)
    yield from _counted(wait(world.rng.uniform(2, 7)))


def flee(world: World, animal: int, threat: complex, pace: float) -> Script:
    spots = world.flock.layout.spots(world.rng, 8, 0.6)
    safety = np.abs(spots - threat) - 0.7 * np.abs(spots - world.flock.position[animal])
    yield from go(world, animal, Intent(spots[safety.argmax()], pace), 3)


def _counted(script: Script) -> Steps:
    return (True for _ in script)


def _axis(world: World, first: int, second: int) -> tuple[complex, complex]:
    """The point midway, and the unit direction from the first animal to the second."""
    a, b = world.flock.position[[first, second]]
    return (a + b) / 2, (b - a) / (abs(b - a) + 1e-9)


def _is_blocked(world: World, first: int, second: int) -> bool:
    others = np.delete(world.flock.position, [first, second])
    return bool((np.abs(others - _axis(world, first, second)[0]) < 0.5).any())


def _face_off(world: World, first: int, second: int, half_gap_m: float) -> Script:
    flock = world.flock
    middle, axis = _axis(world, first, second)
    spots = np.r_[
        flock.layout.inside(np.array([middle]), 1.3), flock.layout.spots(world.rng, 12, 1.3)
    ]
    others = np.delete(flock.position, [first, second])
    room = np.abs(spots[:, None] - others).min(1, initial=1.2)
    middle = spots[(room - 0.15 * np.abs(spots - middle)).argmax()]
    sides = ((first, -axis), (second, axis))
    for animal, side in sides:
        flock.intend(animal, Intent(middle + side * half_gap_m, world.rng.uniform(0.5, 0.9)))
    yield from wait(10, lambda: max(map(flock.distance_left_m, (first, second))) < 0.3)
    for animal, side in sides:
        flock.intend(animal, Intent(middle + side * half_gap_m, 0.4, float(np.angle(-side))))
    yield from wait(world.rng.uniform(1.2, 2.2))


def _ram(world: World, first: int, second: int, head_on: bool) -> Script:
    """Back off, charge with the head down, and shove."""
    flock, rng = world.flock, world.rng
    axis = _axis(world, first, second)[1]
    rammers = [(first, axis), (second, -axis)][: 1 + head_on]
    flock.intend(second, Intent())
    for animal, forward in rammers:
        back = flock.position[animal] - forward * rng.uniform(0.35, 0.8)
        flock.intend(
            animal, Intent(back, rng.uniform(0.6, 1), float(np.angle(forward)), head_drop=0.3)
        )
    yield from wait(rng.uniform(0.8, 1.5))
    for animal, forward in rammers:
        target = flock.position[first + second - animal]
        flock.intend(
            animal, Intent(target, rng.uniform(1.8, 3), float(np.angle(forward)), head_drop=0.6)
        )
    contact_m = (0.62 if head_on else 0.48) * (flock.sizes[first] + flock.sizes[second])
    yield from wait(1.2, lambda: abs(flock.position[first] - flock.position[second]) < contact_m)
    flock.velocity[first] = -0.4 * axis
    flock.velocity[second] = axis * (0.6 if head_on else rng.uniform(1, 2))
    shove = axis * rng.uniform(-0.3, 0.4) * head_on
    for animal, forward in rammers:
        goal = flock.position[animal] + shove + 0.05 * forward
        flock.intend(animal, Intent(goal, 0.4, float(np.angle(forward)), head_drop=0.6))
    yield from wait(rng.uniform(0.4, 1.3))
