"""Finding an animal that stays down while the others rise. It goes by place, and not by id."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, overlap
from penwatch.storage.rows import BOX_SUMS, Minutes, by_activity
from penwatch.v1.welfare_pb2 import Downed
from penwatch.welfare.feedings import judged_part

STILL_BODY_LENGTHS, LEAST_SEEN_S = 0.6, 15
SAME_PLACE_IOU, LONGEST_HIDDEN_MINUTES = 0.45, 3
FEEDING_MINUTES, MATES_UP = 4, 0.7
LONG_MINUTES, RISES_FOR_EACH_MATE, SHORTEST_REST_MINUTES = 120, 2, 3


@dataclass
class _Stay:
    box: Floats
    rows: list[int] = field(default_factory=list)


def find_downed(minutes: Minutes, feedings: Sequence[range], head_count: int) -> list[Downed]:
    rows, found = minutes.animals, []
    stays = [stay for stay in _stays(minutes) if len(stay.rows) >= SHORTEST_REST_MINUTES]
    rises = np.sort([rows["minute"][stay.rows[-1]] for stay in stays])
    everyone_s = np.array([_seen_and_lying_s(rows[judged_part(rows, f)]) for f in feedings])
    for stay in (stay for stay in stays if len(stay.rows) >= FEEDING_MINUTES):
        own = rows[stay.rows]
        first, last = own["minute"][[0, -1]].tolist()
        rose = int(np.diff(rises.searchsorted([first, last])).item())
        if len(own) >= LONG_MINUTES and rose >= RISES_FOR_EACH_MATE * (head_count - 1):
            meanwhile = f"pen-mates got up {rose} times"
        elif (up := _mates_up(own, feedings, everyone_s)) >= MATES_UP:
            meanwhile = f"pen-mates were on their feet for {up:.0%} of a feeding"
        else:
            continue
        run, track = own[["run_id", "track_id"]][-1].tolist()
        found.append(
            Downed(
                start_s=60 * first,
                end_s=60 * last + 60,
                box=stay.box.tolist(),
                reason=(
                    f"stayed down in one place for {last + 1 - first} minutes, while {meanwhile}"
                ),
                run_id=run,
                track_id=track,
                still_down=bool(minutes.pen["minute"][-1] - last <= LONGEST_HIDDEN_MINUTES),
            )
        )
    return found


def _stays(minutes: Minutes) -> list[_Stay]:
    """Still boxes, chained by minutes. One ends when its place is empty and its track walks."""
    rows, seen_s = minutes.animals, by_activity(minutes.animals, "s").sum(1)
    boxes = np.stack([rows[name] for name in BOX_SUMS], axis=1) / np.maximum(seen_s, 1e-9)[:, None]
    walking = rows["distance_body_lengths"] > STILL_BODY_LENGTHS
    still = ~walking & (seen_s >= LEAST_SEEN_S) & (rows["eating_s"] < seen_s / 4)
    times, tracks = rows["minute"].tolist(), rows["track_id"].tolist()
    stays, going_on = list[_Stay](), list[_Stay]()
    for here in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(times)) + 1):
        now, resting = times[here[0]], here[still[here]]
        going_on = [s for s in going_on if now - times[s.rows[-1]] <= LONGEST_HIDDEN_MINUTES + 1]
        fits = overlap(boxes[resting], np.array([[0, 0, 0, 0], *(stay.box for stay in going_on)]))
        fits[:, 0] = SAME_PLACE_IOU
        for row, best in zip(resting.tolist(), fits.argmax(1).tolist(), strict=True):
            if not best:
                stays.append(_Stay(boxes[row], [row]))
                going_on.append(stays[-1])
            elif times[(stay := going_on[best - 1]).rows[-1]] < now:
                # It may be nudged along by the others, or struggle.
                stay.rows.append(row)
                stay.box = (stay.box + boxes[row]) / 2
        gone = set(rows["track_id"][here[walking[here]]].tolist())
        going_on = [
            s for s in going_on if times[s.rows[-1]] >= now - 1 or tracks[s.rows[-1]] not in gone
        ]
    return stays


def _mates_up(own: NDArray[Any], feedings: Sequence[range], everyone_s: Floats) -> float:
    """The others' time on their feet, in the busiest feeding that this animal lay through."""
    most, (first, last) = 0.0, own["minute"][[0, -1]].tolist()
    for feeding, all_s in zip(feedings, everyone_s, strict=True):
        if feeding.start <= last and first < feeding.stop:
            mine = own[judged_part(own, feeding)]
            seen_s, lying_s = mine_s = _seen_and_lying_s(mine)
            if len(mine) >= FEEDING_MINUTES and lying_s > seen_s / 3:
                mates_s, mates_lying_s = all_s - mine_s
                most = max(most, 1 - mates_lying_s / max(mates_s, 1e-9))
    return most


def _seen_and_lying_s(rows: NDArray[Any]) -> Floats:
    return np.array([by_activity(rows, "s").sum(), rows["lying_s"].sum()])
