"""What a simulated pen is like. Floor positions are complex numbers, in metres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penwatch.errors import PenwatchError
from penwatch.simulator.kinds import Feeding, Floor, Illness, Light, View

FEWEST_ANIMALS, MOST_ANIMALS = 2, 50
LONGEST_S = 86_400
TROUGH_DEPTH_M = 0.36
FEEDING_PLACE_M = 0.6
FEEDING_S = 330
FEEDING_EVERY_S = 4 * 3600


@dataclass(frozen=True)
class Scenario:
    seed: int = 0
    seconds: float = 420
    animals: int = 8
    lame: int = 1
    size: tuple[int, int] = (640, 480)
    fps: float = 10
    view: View = View.OVERHEAD
    light: Light = Light.DAY
    floor: Floor = Floor.STRAW
    feeding: Feeding = Feeding.TIMED
    first_feeding_s: float = 45
    fights_per_hour: float = 25
    chases_per_hour: float = 10
    visits_per_hour: float = 3
    panics_per_hour: float = 0
    ill: tuple[Illness, ...] = ()  # one more ill animal for each, beside the lame ones
    mildest: float = 0.6  # illness runs from this degree to 1
    zoom: float = 1  # above 1, the camera sees only the middle of the pen

    def __post_init__(self) -> None:
        limits = {
            "seed": (self.seed, 0, 2**32),
            "animals": (self.animals, FEWEST_ANIMALS, MOST_ANIMALS),
            "lame": (self.lame, 0, self.animals),
            "lame and ill together": (self.lame + len(self.ill), 0, self.animals),
            "zoom": (self.zoom, 1, 3),
            "seconds": (self.seconds, 1, LONGEST_S),
            "fps": (self.fps, 1, 60),
            "width": (self.size[0], 128, 4096),
            "height": (self.size[1], 128, 4096),
        }
        for name, (value, low, high) in limits.items():
            if not low <= value <= high:
                raise PenwatchError(f"{name} must be from {low} to {high}, not {value}")

    def rng(self, purpose: str) -> np.random.Generator:
        """An independent stream for each purpose, so that the view does not change behaviour."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def feed_is_out(self, time_s: float) -> bool:
        since_s = time_s - self.first_feeding_s
        return (
            self.feeding is Feeding.TIMED and since_s >= 0 and since_s % FEEDING_EVERY_S < FEEDING_S
        )


@dataclass(frozen=True)
class Layout:
    """The floor runs from 0 to `far_corner`. Troughs lie along y = 0 and perhaps the far wall."""

    far_corner: complex
    troughs: int
    places: NDArray[np.complex128]  # where each feeding place meets its wall

    @classmethod
    def of(cls, scenario: Scenario) -> "Layout":
        rng = scenario.rng("layout")
        troughs = 1 if scenario.animals <= 9 else 2
        each = -(-scenario.animals // troughs) + 1
        area_m2 = scenario.animals * rng.uniform(2.0, 3.0)
        aspect = np.clip(scenario.size[0] / scenario.size[1], 1.2, 1.7)
        width = max(4.8, each * FEEDING_PLACE_M + 0.5, np.sqrt(area_m2 * aspect))
        depth = max(3.0 + 0.8 * troughs, width / aspect)
        along = width / 2 + (np.arange(each) - (each - 1) / 2) * FEEDING_PLACE_M
        places = np.concatenate([along, along + 1j * depth][:troughs]).astype(complex)
        return cls(complex(width, depth), troughs, places)

    def inside(self, points: NDArray[np.complex128], margin_m: float) -> NDArray[np.complex128]:
        """The nearest points that keep `margin_m` from the walls and troughs."""
        far_y = self.far_corner.imag - margin_m - TROUGH_DEPTH_M * (self.troughs - 1)
        x = np.minimum(np.maximum(points.real, margin_m), self.far_corner.real - margin_m)
        return x + 1j * np.minimum(np.maximum(points.imag, margin_m + TROUGH_DEPTH_M), far_y)

    def spots(
        self, rng: np.random.Generator, count: int, margin_m: float
    ) -> NDArray[np.complex128]:
        near, far = self.inside(np.array([0, self.far_corner]), margin_m)
        return rng.uniform(near.real, far.real, count) + 1j * rng.uniform(
            near.imag, far.imag, count
        )
