"""Ingest keeps the registry's time, so a farm's wrong clock does not reach the records."""

import time
from dataclasses import dataclass

from penwatch.pipeline.spool import State

# A larger error is a step, and a smaller one is taken up as it is.
STEP_S, TOLERANCE_S, GRACE_S = 3, 0.3, 60


@dataclass
class Era:
    """Time with no step in it. What was stamped by it is right once `shift_s` is added."""

    offset_s: float
    state: State
    shift_s: int = 0
    number: int = 0  # tells a copy in another process from that of the next era

    def now(self) -> float:
        return time.monotonic() + self.offset_s


def era_at_start(skew_s: float, last_known_s: float) -> Era:
    """A host with no battery can wake in 1970. Then time goes on from where it was last known."""
    guess_s = time.time() - skew_s
    state = State.UNCONFIRMED if guess_s > last_known_s - GRACE_S else State.DOUBTFUL
    return Era((guess_s if state is State.UNCONFIRMED else last_known_s) - time.monotonic(), state)


def corrected(era: Era, error_s: float, round_trip_s: float) -> Era:
    """The same era, unless the registry's time is a step away from it."""
    beyond_s = abs(error_s) - round_trip_s / 2
    if beyond_s > STEP_S:
        era.shift_s = round(error_s)
        return Era(era.offset_s + error_s, State.READY, number=era.number + 1)
    if beyond_s > TOLERANCE_S:
        era.offset_s += error_s
    return era
