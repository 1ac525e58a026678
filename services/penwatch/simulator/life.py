"""Running a pen through time: who does what, and the record of it that is the truth."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import EATING, LYING, STANDING
from penwatch.simulator import encounters
from penwatch.simulator.flock import HEAD_DROP, LOWERED, STEP_S, Flock, Intent
from penwatch.simulator.kinds import Illness
from penwatch.simulator.routines import Script, World, daily_life, wait
from penwatch.simulator.scenario import Layout, Scenario

WARM_UP_S = 40
VISITORS = ("person", "dog", "cart")
GREETINGS_PER_HOUR = 12


@dataclass(frozen=True)
class Event:
    """A fight, chase or greeting between `animals`, its initiator first."""

    kind: str
    start_s: float
    end_s: float
    animals: tuple[int, int]


@dataclass(frozen=True)
class Visit:
    """Someone crossing the pen in a straight line."""

    kind: str
    start_s: float
    end_s: float
    entry: complex
    exit: complex

    def position(self, time_s: float) -> complex:
        share = (time_s - self.start_s) / (self.end_s - self.start_s)
        return self.entry + share * (self.exit - self.entry)


@dataclass(frozen=True)
class Life:
    scenario: Scenario
    layout: Layout
    sizes: NDArray[np.float64]
    lameness: NDArray[np.float64]
    steps: NDArray[np.float32]  # (steps, animals, 8) poses, STEP_S apart
    feeding: NDArray[np.bool_]  # (steps, animals)
    events: list[Event]
    visits: list[Visit]
    panics: list[tuple[float, float]]  # when the whole flock ran
    illness: dict[int, Illness]
    severity: NDArray[np.float64]

    def poses(self, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        """(times, animals, 8)"""
        step, share = np.divmod(times_s / STEP_S, 1)
        before, after = self.steps[step.astype(int)], self.steps[step.astype(int) + 1]
        return before + (after - before) * share[:, None, None]

    def activities(self, times_s: NDArray[np.float64]) -> NDArray[np.int64]:
        """(times, animals)"""
        step = np.rint(times_s / STEP_S).astype(int)
        eating = self.feeding[step] & (self.steps[step, :, HEAD_DROP] > 0.5)
        return np.select([self.steps[step, :, LOWERED] > 0.5, eating], [LYING, EATING], STANDING)


def live(scenario: Scenario) -> Life:
    layout = Layout.of(scenario)
    flock = Flock(scenario, layout)
    director = _Director(World(scenario, flock, scenario.rng("behaviour")))
    count = int(scenario.seconds / STEP_S) + 2
    steps = np.empty((count, scenario.animals, 8), np.float32)
    feeding = np.empty((count, scenario.animals), bool)
    for step in range(-round(WARM_UP_S / STEP_S), count):
        director.step(step * STEP_S)
        if step >= 0:
            steps[step], feeding[step] = flock.poses(), flock.activity == EATING
    events = sorted(director.events.values(), key=lambda event: event.start_s)
    return Life(
        scenario,
        layout,
        flock.sizes,
        flock.lameness,
        steps,
        feeding,
        events,
        director.visits,
        director.panics,
        flock.illness,
        flock.severity,
    )


class _Director:
    """Runs each animal's daily life, and borrows animals from it for shared scenes."""

    def __init__(self, world: World) -> None:
        self.events: dict[tuple[float, int], Event] = {}
        self.visits: list[Visit] = []
        self.panics: list[tuple[float, float]] = []
        self._world = world
        scenario = world.scenario
        self._lives = {animal: daily_life(world, animal) for animal in range(scenario.animals)}
        for animal in np.flatnonzero(world.flock.degree(Illness.DOWNED)).tolist():
            del self._lives[animal]
            world.flock.intend(animal, Intent(activity=LYING, head_drop=0.5))
        self._scenes = [
            self._now_and_then("fight", encounters.fight, scenario.fights_per_hour),
            self._now_and_then("chase", encounters.chase, scenario.chases_per_hour),
            self._now_and_then("greeting", encounters.greeting, GREETINGS_PER_HOUR),
            self._visitors(scenario.visits_per_hour),
            *([self._panics(scenario.panics_per_hour)] if scenario.panics_per_hour else []),
        ]

    def step(self, time_s: float) -> None:
        self._world.time_s = time_s
        for script in [*(self._scenes if time_s >= 0 else ()), *self._lives.values()]:
            next(script, None)
        self._world.flock.step()

    def _pauses(self, per_hour: float) -> Iterator[Script]:
        share = self._world.rng.random()
        while per_hour > 0:
            yield wait(share * self._world.rng.uniform(0.3, 1.7) * 3600 / per_hour)
            share = 1

    def _now_and_then(self, kind: str, encounter: encounters.Encounter, per_hour: float) -> Script:
        for pause in self._pauses(per_hour):
            yield from pause
            while not (
                (pair := self._choose_pair()) and (yield from self._play(kind, encounter, pair))
            ):
                yield from wait(5)

    def _play(
        self, kind: str, encounter: encounters.Encounter, pair: tuple[int, int]
    ) -> Generator[None, None, bool]:
        """Returns whether it came off: others may have been in the way."""
        world, start_s = self._world, None
        for animal in pair:
            del self._lives[animal]
            world.flock.gaze[animal] = 0
        for counts in encounter(world, *pair):
            if counts:
                start_s = world.time_s if start_s is None else start_s
                self.events[start_s, pair[0]] = Event(kind, start_s, world.time_s + STEP_S, pair)
            yield
        self._lives |= {animal: daily_life(world, animal) for animal in pair}
        return start_s is not None

    def _choose_pair(self) -> tuple[int, int] | None:
        flock = self._world.flock
        able = [a for a in self._lives if flock.activity[a] != LYING and not flock.severity[a]]
        if len(able) < 2:
            return None
        first = able.pop(self._world.rng.integers(len(able)))
        return first, min(able, key=lambda a: abs(flock.position[a] - flock.position[first]))

    def _visitors(self, per_hour: float) -> Script:
        world, rng, layout = self._world, self._world.rng, self._world.flock.layout
        for pause in self._pauses(per_hour):
            yield from pause
            kind = str(rng.choice(VISITORS))
            ends = (
                np.array([-1.5, layout.far_corner.real + 1.5]) + 1j * layout.spots(rng, 2, 1.3).imag
            )
            entry, leaving = rng.permutation(ends)
            seconds = abs(leaving - entry) / (rng.uniform(1, 1.8) if kind == "dog" else 0.8)
            visit = Visit(kind, world.time_s, world.time_s + seconds, entry, leaving)
            self.visits.append(visit)
            alarm_m, scared = 3 if kind == "dog" else 1.7, set[int]()
            for _ in wait(seconds):
                threat = visit.position(world.time_s)
                near = np.flatnonzero(np.abs(world.flock.position - threat) < alarm_m).tolist()
                for animal in sorted((self._lives.keys() & near) - scared):
                    scared.add(animal)
                    self._lives[animal] = self._bolt(animal, threat)
                yield

    def _panics(self, per_hour: float) -> Script:
        """A bang outside: all who can run from one end of the pen to the other, and back."""
        world = self._world
        for pause in self._pauses(per_hour):
            yield from pause
            start_s = world.time_s
            threats = [0j, world.flock.layout.far_corner] * 2
            for threat in threats[world.rng.integers(2) :][:3]:
                self._lives |= {animal: self._bolt(animal, threat) for animal in self._lives}
                yield from wait(2.5)
            self.panics.append((start_s, world.time_s))

    def _bolt(self, animal: int, threat: complex) -> Script:
        yield from encounters.flee(self._world, animal, threat, self._world.rng.uniform(1, 2))
        self._world.flock.intend(animal, Intent())
        yield from wait(self._world.rng.uniform(2, 6))
        yield from daily_life(self._world, animal)
