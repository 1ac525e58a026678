"""Finishing the tracks of a whole file, where what came later is known too."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from penwatch.boxes import Floats, body_lengths, centres, overlap
from penwatch.mot import BOX, FRAME, ID, SCORE
from penwatch.tracking.crossings import untangled

# A gap is bridged if it is short, or if the animal was found again about where it was lost.
SHORT_GAP_S, LONGEST_GAP_S, SAME_PLACE_BODY_LENGTHS = 2, 60, 0.5
SMOOTHING_S = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
AGREEMENT_SIGMAS = 1.2
CROSSING_IOU, CROSSING_CONTEXT_S = 0.6, 6


def finished(rows: Floats, fps: float) -> Floats:
    """Untangle crossings, bridge gaps with boxes of score 0, and steady every box."""
    if not len(rows):
        return rows
    rows = _relinked(rows, fps)
    return np.concatenate([_finish(rows[run], fps) for run in _runs(rows, fps)])


def _runs(rows: Floats, fps: float) -> list[NDArray[np.intp]]:
    """The row numbers of each stretch of a track whose gaps can be bridged."""
    order = np.lexsort((rows[:, FRAME], rows[:, ID]))
    boxes, gaps_s = rows[order, BOX], np.diff(rows[order, FRAME]) / fps
    moved = np.linalg.norm(np.diff(centres(boxes), axis=0), axis=1) / body_lengths(boxes[1:])
    longest_s = np.where(moved < SAME_PLACE_BODY_LENGTHS, LONGEST_GAP_S, SHORT_GAP_S)
    return np.split(
        order, np.flatnonzero((np.diff(rows[order, ID]) != 0) | (gaps_s > longest_s)) + 1
    )


def _relinked(rows: Floats, fps: float) -> Floats:
    """Each crossing is searched in time order, and a trade at its end holds from then on."""
    rows, margin = rows[rows[:, FRAME].argsort(kind="stable")], round(CROSSING_CONTEXT_S * fps)
    for first, last, at in _crossings(rows, margin, LONGEST_GAP_S * fps):
        start, end = rows[:, FRAME].searchsorted([first - margin, last + margin + 1])
        ids, part, later = rows[at, ID], rows[start:end], rows[end:, ID]
        theirs = np.flatnonzero(np.isin(part[:, ID], ids))
        step = (part[theirs, FRAME] - part[0, FRAME]).astype(int)
        side = (part[theirs, ID] == ids[1]).astype(int)
        if np.bincount(side, minlength=2).min() < 5:
            continue
        pair = np.full((step[-1] + 1, 2, 4), np.nan)
        pair[step, side] = part[theirs, BOX]
        jitter = np.array([_jitter(part[theirs[side == each], BOX]) for each in (0, 1)])
        trades = untangled(pair, jitter, fps)
        part[theirs, ID] = ids[side ^ trades[step]]
        if trades[-1]:
            later[:] = np.where(np.isin(later, ids), ids.sum() - later, later)
    return rows


def _crossings(rows: Floats, margin: int, longest_gap: float) -> list[tuple[int, int, list[int]]]:
    """Spells in which a box lies on another's, or on where a hidden one was last seen.

    Each has its first and last frame, and a row of each animal from its start. The place of a
    hidden animal counts only if it comes back, and then the spell lasts until it does.
    """
    order = np.lexsort((rows[:, FRAME], rows[:, ID]))
    next_seen = rows[:, FRAME].copy()
    back = (np.diff(rows[order, ID]) == 0) & (np.diff(rows[order, FRAME]) <= longest_gap)
    next_seen[order[:-1][back]] = rows[order[1:][back], FRAME]
    spells, going_on, held = [], dict[tuple[float, ...], list[Any]](), np.zeros(0, int)
    frames, starts = np.unique(rows[:, FRAME], return_index=True)
    for frame, here in zip(frames, np.split(np.arange(len(rows)), starts[1:]), strict=True):
        held = np.r_[here, held[next_seen[held] > frame]]
        touching = np.triu(overlap(rows[here, BOX], rows[held, BOX]) > CROSSING_IOU, 1)
        for at in held[np.argwhere(touching)].tolist():
            key = tuple(sorted(rows[at, ID]))
            if key not in going_on or frame - going_on[key][1] > margin:
                going_on[key] = [rows[at[1], FRAME], frame, at]
                spells.append(going_on[key])
            going_on[key][1] = max(going_on[key][1], *next_seen[at])
    return [(first, last, at) for first, last, at in spells]


def _finish(run: Floats, fps: float) -> Floats:
    frames = np.arange(run[0, FRAME], run[-1, FRAME] + 1)
    filled = np.column_stack([np.interp(frames, run[:, FRAME], column) for column in run.T])
    filled[~np.isin(frames, run[:, FRAME]), SCORE] = 0
    if len(run) > 4:
        filled[:, BOX] = _steadied(filled[:, BOX], _jitter(run[:, BOX]), fps)
    return filled


def _jitter(boxes: Floats) -> Floats:
    """Each side's standard deviation, from second differences, which cancel steady motion."""
    return np.asarray(1.4826 * np.median(np.abs(np.diff(boxes, 2, axis=0)), axis=0) / np.sqrt(6))


def _steadied(boxes: Floats, jitter: Floats, fps: float) -> Floats:
    """Each side takes the widest average that still agrees with all of the narrower ones.

    So a resting animal is smoothed over seconds, and one that turns or starts hardly at all.
    """
    margin = 2 * AGREEMENT_SIGMAS * jitter
    best, low, high = boxes, boxes - margin, boxes + margin
    for frames in (seconds * fps for seconds in SMOOTHING_S if seconds * fps >= 0.5):
        smooth = gaussian_filter1d(boxes, frames, axis=0, mode="nearest")
        reach = margin / np.sqrt(2 * np.sqrt(np.pi) * frames)
        low, high = np.maximum(low, smooth - reach), np.minimum(high, smooth + reach)
        best = np.where(low <= high, smooth, best)
    return best
