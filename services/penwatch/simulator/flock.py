"""The animals' bodies: how they follow an intention, and how they get in one another's way."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from penwatch.activity import EATING, LYING, STANDING
from penwatch.simulator.kinds import Illness
from penwatch.simulator.scenario import Layout, Scenario

STEP_S = 0.1
ARRIVED_M = 0.07
# Rump, chest and head, as discs along the spine of an animal of size 1.
DISC_OFFSETS_M = np.array([-0.22, 0.1, 0.45])
DISC_RADII_M = np.array([0.19, 0.2, 0.11])

# The last axis of a pose array.
X, Y, HEADING, LOWERED, HEAD_DROP, HEAD_TURN, STRIDE, PACE = range(8)


@dataclass(frozen=True)
class Intent:
    """Go to `goal`, if any, at `pace` in m/s. With `facing`, keep that heading on the way."""

    goal: complex | None = None
    pace: float = 0.0
    facing: float | None = None
    activity: int = STANDING
    head_drop: float = 0.0


class Flock:
    def __init__(self, scenario: Scenario, layout: Layout) -> None:
        rng, count = scenario.rng("flock"), scenario.animals
        self.layout = layout
        self.sizes = rng.uniform(0.85, 1.05) * rng.uniform(0.86, 1.08, count)
        kinds = (Illness.LAME,) * scenario.lame + scenario.ill
        degrees = rng.uniform(scenario.mildest, 1, len(kinds))
        ill = rng.permutation(count)[: len(kinds)]
        self.illness = dict(zip(ill.tolist(), kinds, strict=True))
        self.severity = np.zeros(count)
        self.severity[ill] = degrees
        self.lameness = self.degree(Illness.LAME)
        self.position = layout.spots(rng, count, 0.6)
        self.heading = rng.uniform(-np.pi, np.pi, count)
        self.velocity = np.zeros(count, complex)
        self.activity = np.full(count, STANDING)
        self.lowered, self.head_drop, self.head_turn, self.stride = np.zeros((4, count))
        self.gaze, self._pace, self._wanted_drop = np.zeros((3, count))
        self._goal, self._facing = self.position.copy(), np.full(count, np.nan)
        radii = np.outer(self.sizes, DISC_RADII_M).ravel()
        owner = np.repeat(np.arange(count), len(DISC_RADII_M))
        self._touch_m = (radii[:, None] + radii) * (owner[:, None] != owner)

    def degree(self, kind: Illness) -> NDArray[np.float64]:
        """How badly each animal has this illness, from 0 to 1."""
        return self.severity * [self.illness.get(a) is kind for a in range(len(self.sizes))]

    def intend(self, animal: int, intent: Intent) -> None:
        self._goal[animal] = self.position[animal] if intent.goal is None else intent.goal
        self._pace[animal] = intent.pace * (1 - 0.35 * self.lameness[animal])
        self._facing[animal] = np.nan if intent.facing is None else intent.facing
        self.activity[animal] = intent.activity
        self._wanted_drop[animal] = intent.head_drop

    def distance_left_m(self, animal: int) -> float:
        return float(abs(self._goal[animal] - self.position[animal]))

    def step(self) -> None:
        self.lowered += _limited((self.activity == LYING) - self.lowered, STEP_S / 1.2)
        self.head_drop += _limited(self._wanted_drop - self.head_drop, 2.5 * STEP_S)
        self.head_turn += _limited(self.gaze * (1 - self.head_drop) - self.head_turn, 1.5 * STEP_S)
        spine = np.exp(1j * self.heading)
        offsets = np.outer(spine * self.sizes, DISC_OFFSETS_M)
        discs = (self.position[:, None] + offsets).ravel()
        apart = discs[:, None] - discs
        gaps = np.abs(apart) + 1e-9
        away = apart / gaps
        push = (away * np.maximum(self._touch_m - gaps, 0)).sum(1).reshape(offsets.shape)
        shy = (away * np.maximum(1.7 * self._touch_m - gaps, 0)).sum(1).reshape(offsets.shape)

        to_goal = self._goal - self.position
        distance = np.abs(to_goal) + 1e-9
        upright = self.lowered < 0.05
        going = (distance > ARRIVED_M) & (self._pace > 0) & upright
        course = to_goal / distance
        steered = np.isnan(self._facing)
        # Walkers sidestep what is ahead; those who hold a facing mean to make contact.
        sidestep = 1j * course * np.tanh(9 * (shy[:, 1:].sum(1) * course.conj()).imag)
        course = course + 1.1 * sidestep * steered * np.minimum(distance, 1)
        course /= np.abs(course) + 1e-9
        wanted = np.where(steered, np.where(going, np.angle(course), self.heading), self._facing)
        error = np.angle(np.exp(1j * (wanted - self.heading)))
        speed = going * np.minimum(self._pace, 0.15 + 4 * distance)
        drive = np.where(steered, spine * np.maximum(np.cos(error), 0.1), course) * speed
        self.velocity += 0.45 * (drive - self.velocity)

        give = np.where(self.activity == EATING, 0.15, 0.55) * upright + 0.02
        twist = (push * offsets.conj()).imag.sum(1)
        self.heading += _limited(error, (1.7 + self._pace) * STEP_S) * upright + give * twist
        moved = self.velocity * STEP_S + give * push.sum(1)
        self.position = self.layout.inside(self.position + moved, 0.3)
        nose = self.position + 0.5 * self.sizes * np.exp(1j * self.heading)
        far = self.layout.far_corner
        self.position += (
            np.clip(nose.real, 0.12, far.real - 0.12)
            + 1j * np.clip(nose.imag, 0.12, far.imag - 0.12)
        ) - nose
        self.stride += np.abs(self.velocity) * STEP_S * 2 * np.pi / (0.65 * self.sizes)

    def poses(self) -> NDArray[np.float64]:
        """(animals, 8), in the order X to PACE."""
        place = [self.position.real, self.position.imag, self.heading]
        posture = [self.lowered, self.head_drop, self.head_turn, self.stride, abs(self.velocity)]
        return np.array(place + posture).T


def _limited(change: NDArray[np.float64], most: ArrayLike) -> NDArray[np.float64]:
    return np.minimum(np.maximum(change, np.negative(most)), most)
