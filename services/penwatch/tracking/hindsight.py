"""Finishing the tracks of a whole file, where what came later is known too."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from penwatch.boxes import Floats, body_lengths, centres
from penwatch.mot import BOX, FRAME, ID, SCORE

# A gap is bridged if it is short, or if the animal was found again about where it was lost.
SHORT_GAP_S, LONGEST_GAP_S, SAME_PLACE_BODY_LENGTHS = 2, 60, 0.5
SMOOTHING_S = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
AGREEMENT_SIGMAS = 1.2


def finished(rows: Floats, fps: float) -> Floats:
    """Gaps get boxes that glide across them, with a score of 0, and every box is steadied."""
    if not len(rows):
        return rows
    rows = rows[np.lexsort((rows[:, FRAME], rows[:, ID]))]
    boxes, gaps_s = rows[:, BOX], np.diff(rows[:, FRAME]) / fps
    moved = np.linalg.norm(np.diff(centres(boxes), axis=0), axis=1) / body_lengths(boxes[1:])
    longest_s = np.where(moved < SAME_PLACE_BODY_LENGTHS, LONGEST_GAP_S, SHORT_GAP_S)
    breaks = (np.diff(rows[:, ID]) != 0) | (gaps_s > longest_s)
    return np.concatenate([_finish(run, fps) for run in np.split(rows, np.flatnonzero(breaks) + 1)])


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
