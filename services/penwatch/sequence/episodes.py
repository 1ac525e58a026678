"""Joining aggressive seconds into episodes, so that one fight is one episode."""

from collections.abc import Iterable, Sequence

import numpy as np

from penwatch.boxes import Floats, overlap
from penwatch.frames import Frame
from penwatch.sequence.windows import Windows
from penwatch.v1.common_pb2 import Episode
from penwatch.v1.sequence_pb2 import Bout

LONGEST_PAUSE_S = 3
AGREEING_IOU = 0.4
# Aggressive seconds that make an episode, with and without the detector's agreement.
SECONDS_IF_SEEN, SECONDS_IF_UNSEEN = 2, 4


def still_open(bouts: Iterable[Bout], second: int) -> list[Bout]:
    return [bout for bout in bouts if second - bout.episode.end_s <= LONGEST_PAUSE_S]


def extend(
    bouts: list[Bout],
    second: int,
    windows: Windows,
    scores: Floats,
    min_score: float,
    frames: Sequence[Frame],
) -> list[Episode]:
    """Add this second to `bouts`, and return the episodes that it began or lengthened.

    An animal is in one fight at a time, with its highest-scoring partner.
    """
    grown, busy = [], set[int]()
    for index in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= min_score)]:
        pair = set(windows.pairs[index].tolist())
        if pair & busy:
            continue
        bout = next((b for b in bouts if pair & {b.episode.track_a, b.episode.track_b}), None)
        if bout is None:
            bouts.append(bout := Bout(episode=Episode(id=f"{second}-{min(pair)}", start_s=second)))
        elif bout.episode.end_s > second:
            continue
        busy |= pair
        episode, score, box = bout.episode, float(scores[index]), windows.boxes[index]
        bout.seconds += 1
        bout.score_sum += score
        episode.end_s, episode.confidence = second + 1, bout.score_sum / bout.seconds
        episode.seen_in_picture |= _looks_like_a_fight(box, second, frames)
        if score > bout.peak_score:
            bout.peak_score, episode.peak_s = score, windows.closest_s[index]
            episode.track_a, episode.track_b = sorted(pair)
            episode.box[:] = box.tolist()
        if bout.seconds >= (SECONDS_IF_SEEN if episode.seen_in_picture else SECONDS_IF_UNSEEN):
            grown.append(episode)
    return grown


def _looks_like_a_fight(box: Floats, second: int, frames: Sequence[Frame]) -> bool:
    fights = np.concatenate([f.fight_boxes for f in frames if second <= f.time_s < second + 1])
    return bool((overlap(box[None], fights) >= AGREEING_IOU).any())
