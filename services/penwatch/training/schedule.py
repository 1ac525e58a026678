"""How long and how fast a detector learns."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """Training ends at `minutes` or at `pictures`, whichever comes first.

    The rate holds until `cool_down` of the way is left, and then falls to nearly zero. A step sums
    `passes` batches. With `sgd_momentum`, SGD takes the place of Muon and AdamW.
    """

    minutes: float = math.inf
    pictures: float = math.inf
    batch: int = 12
    passes: int = 1
    rate: float = 2.5e-3
    weight_decay: float = 0.05
    sgd_momentum: float | None = None
    warm_up_steps: int = 60
    cool_down: float = 0.45

    def share_done(self, spent_s: float, pictures: int) -> float:
        return min(1, max(spent_s / (60 * self.minutes), pictures / self.pictures))

    def rate_at(self, step: int, share_done: float) -> float:
        return self.rate * min(
            1, step / self.warm_up_steps, 0.01 + (1 - share_done) / self.cool_down
        )
