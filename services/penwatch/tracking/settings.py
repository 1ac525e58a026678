"""The tracker's tunable numbers. `penwatch train tracker` writes settings.json."""

import json
from dataclasses import dataclass
from pathlib import Path

SHIPPED_SETTINGS = Path(__file__).with_name("settings.json")


@dataclass(frozen=True)
class Settings:
    start_score: float  # higher: fewer false tracks, and half-hidden animals are found later
    confirm_s: float  # how long a new track must be seen before it gets an id
    coast_s: float  # how long an unseen animal is taken to keep moving
    velocity_s: float  # how long the velocity remembers
    distance_cost: float  # for each body length between a track and a box, beside 1 - IoU
    activity_cost: float  # for a box whose activity differs from the track's
    absence_cost: float  # for a track unseen for a second or more
    most_cost: float  # no match costs more
    roam_per_s: float  # body lengths that a hidden animal may cover in a second

    @classmethod
    def load(cls, path: Path = SHIPPED_SETTINGS) -> Settings:
        return cls(**json.loads(path.read_text()))
