"""The ways to train a detector on a set of labelled pictures. docs/papers.md explains them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from penwatch.errors import PenwatchError
from penwatch.training.schedule import Schedule

AUGMENTATIONS = (
    *("mirror", "flip", "rotation", "scale", "blur", "fog", "rain", "snow"),
    *("mosaic", "paste", "night", "compression", "light"),
)


@dataclass(frozen=True)
class Recipe:
    """`chances` gives each augmentation's probability. `epochs` can stand in for a schedule's end.

    A recipe that `fine_tunes` starts from trained weights, learns from crops, and rehearses
    simulated pens. The others start afresh, and learn from whole pictures and nothing else.
    """

    network: str
    schedule: Schedule
    chances: Mapping[str, float]
    fine_tunes: bool = False
    epochs: int | None = None
    val_share: float = 0.2
    test_share: float = 0

    def with_chances(self, pairs: Sequence[str]) -> "Recipe":
        chances = dict(self.chances)
        for pair in pairs:
            name, _, text = map(str.strip, pair.lower().partition("="))
            is_number = text.replace(".", "", 1).isdecimal()
            if name not in AUGMENTATIONS or not is_number or float(text) > 1:
                raise PenwatchError(
                    f"--augment takes NAME=CHANCE, from 0 to 1, not {pair!r}."
                    f" The names are {', '.join(AUGMENTATIONS)}"
                )
            chances[name] = float(text)
        return replace(self, chances=chances)

    def lasting(self, minutes: float | None, epochs: int | None) -> "Recipe":
        if not (minutes or epochs):
            return self
        endless = replace(
            self.schedule, minutes=minutes or Schedule.minutes, pictures=Schedule.pictures
        )
        return replace(self, schedule=endless, epochs=epochs)


RECIPES = {
    "farm": Recipe(
        "ghost-yolo-small",
        Schedule(minutes=15, rate=4e-4, warm_up_steps=30, cool_down=0.7),
        {
            **{"mirror": 0.5, "flip": 0.15, "rotation": 0.15, "scale": 1, "light": 1},
            **{"mosaic": 0.4, "paste": 0.2, "night": 0.1, "compression": 0.1, "blur": 0.05},
            **{"fog": 0.03, "rain": 0.02, "snow": 0.02},
        },
        fine_tunes=True,
    ),
    # The paper augments half of its pictures, and six chances of 0.11 leave half untouched.
    "aggression-paper": Recipe(
        "ghost-yolo",
        Schedule(
            batch=4,
            rate=0.01,
            sgd_momentum=0.937,
            weight_decay=5e-4,
            warm_up_steps=100,
            cool_down=1,
        ),
        dict.fromkeys(("mirror", "rotation", "scale", "fog", "rain", "snow"), 0.11),
        epochs=300,
        test_share=0.2,
    ),
    # Two chances of a half give the paper's three reflections and the original equally often.
    "lamb-paper": Recipe(
        "yolov4",
        Schedule(
            pictures=6000 * 64,
            batch=8,
            passes=8,
            rate=0.0013,
            sgd_momentum=0.949,
            weight_decay=5e-4,
            warm_up_steps=1000,
            cool_down=0.2,
        ),
        {"mirror": 0.5, "flip": 0.5, "rotation": 0.5, "blur": 0.5},
    ),
}
