"""Joining aggressive seconds into episodes, so that one fight is one episode."""

from collections.abc import Iterable

import numpy as np

from penwatch.boxes import Floats, overlap
from penwatch.sequence.scoring import Moment
from penwatch.sequence.windows import Windows
from penwatch.v1.common_pb2 import Episode
from penwatch.v1.sequence_pb2 import Bout

LONGEST_PAUSE_S = 3
AGREEING_IOU = 0.4
SAME_PLACE_IOU = 0.4
# Scores must add up to this for an episode. A second in which the picture agrees adds more.
LEAST_EVIDENCE, PICTURE_EVIDENCE = 2.5, 0.5
# A second counts from this share of the model's threshold, as one alone makes no episode.
COUNTING_SHARE = 0.6
# The picture agreeing multiplies the odds of a fight by this, and its silence divides them.
PICTURE_ODDS = 2
MOST_SUSPECTS = 16


def still_open(bouts: Iterable[Bout], second: int) -> list[Bout]:
    return [bout for bout in bouts if second - bout.episode.end_s <= LONGEST_PAUSE_S]


def extend(
    bouts: list[Bout], moment: Moment, windows: Windows, scores: Floats, min_score: float
) -> list[Episode]:
    """Add this second to `bouts`, and return the episodes that it began or lengthened.

    An animal is in one fight at a time, with its highest-scoring partner. While the flock runs,
    a fight may go on but none begins.
    """
    grown, busy, second = [], set[int](), moment.second
    for index in np.argsort(-scores, kind="stable")[
        : np.count_nonzero(scores >= COUNTING_SHARE * min_score)
    ]:
        pair, box = windows.pairs[index].tolist(), windows.boxes[index : index + 1]
        bout = next((bout for bout in bouts if _belongs(bout.episode, pair, box)), None)
        if busy.intersection(pair) or (bout.episode.end_s > second if bout else moment.disturbance):
            continue
        if bout is None:
            bouts.append(bout := Bout(episode=Episode(id=f"{second}-{pair[0]}", start_s=second)))
        busy.update(pair)
        bout.episode.end_s = second + 1
        bout.seconds += 1
        bout.score_sum += scores[index]
        bout.seen_seconds += bool((overlap(box, moment.fight_boxes) >= AGREEING_IOU).any())
        _suspect(bout, windows, index, scores[index])
        _describe(bout)
        if bout.score_sum + PICTURE_EVIDENCE * bout.seen_seconds >= LEAST_EVIDENCE:
            grown.append(bout.episode)
    return grown


def _belongs(episode: Episode, pair: list[int], box: Floats) -> bool:
    """By place as well as by id, since a fight is just where tracks are lost."""
    shares_an_animal = episode.track_a in pair or episode.track_b in pair
    return shares_an_animal or overlap(box, np.array([episode.box])).item() >= SAME_PLACE_IOU


def _suspect(bout: Bout, windows: Windows, index: int, score: float) -> None:
    a, b = windows.pairs[index].tolist()
    pair = next((s for s in bout.suspects if (s.track_a, s.track_b) == (a, b)), None)
    if pair is None:
        del bout.suspects[MOST_SUSPECTS - 1 :]
        pair = bout.suspects.add(track_a=a, track_b=b)
    pair.score_sum += score
    pair.drive += windows.drives[index]
    if score > pair.peak_score:
        pair.peak_score, pair.peak_s = score, windows.closest_s[index]
        pair.box[:] = windows.boxes[index].tolist()
    bout.suspects.sort(key=lambda suspects: -suspects.score_sum)


def _describe(bout: Bout) -> None:
    episode, pair = bout.episode, bout.suspects[0]
    episode.track_a, episode.track_b = pair.track_a, pair.track_b
    episode.initiator = pair.track_a if pair.drive >= 0 else pair.track_b
    episode.peak_s, episode.box[:] = pair.peak_s, pair.box
    episode.seen_in_picture = bout.seen_seconds > 0
    mean = bout.score_sum / bout.seconds
    raised = mean * PICTURE_ODDS ** (1 if episode.seen_in_picture else -1)
    episode.confidence = raised / (raised + 1 - mean)
