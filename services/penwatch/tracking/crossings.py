"""Who was who where two boxes nearly coincided, decided from what came before and after.

A beam search deals each frame's two boxes out both ways, and keeps the histories that best fit
an animal which rests, ambles or hurries, and seldom changes from one to another.
"""

import numpy as np
from numpy.typing import NDArray

from penwatch.boxes import Floats, body_lengths

BEAM = 24
# For each gait: the usual speed in body lengths a second, and how long a speed persists.
SPEEDS, PERSISTENCE_S = np.array([0.004, 0.05, 0.4]), np.array([3.0, 3.0, 1.5])
GAIT_LASTS_S = 40
# The search overrules the tracker only where a change of hands explains this much more.
SWAP_COST = 0.5


def untangled(pair: Floats, jitter_px: Floats, fps: float) -> NDArray[np.bool_]:
    """For (frames, 2, 4) boxes, NaN where unseen: the frames in which the two should trade."""
    unit = np.nanmedian(body_lengths(pair))
    pair, noise = pair / unit, max(float(np.mean(jitter_px / unit)), 0.005) ** 2
    start = pair[np.isfinite(pair[..., 0]).argmax(0), [0, 1]]
    belief = _Belief(start, noise, 1 / fps)
    costs, traded, trail = np.zeros(1), np.zeros(1, bool), []
    for boxes in pair:
        belief.predict()
        surprise, after = belief.weigh(np.stack([boxes, boxes[::-1]]))
        options = costs + surprise + SWAP_COST * (traded != np.array([[False], [True]]))
        # Each way keeps half of the beam, so that neither dies out while the boxes coincide.
        parents = options.argsort(1)[:, : BEAM // 2]
        ways = np.repeat([0, 1], parents.shape[1])
        parents = parents.ravel()
        belief.mean, belief.spread, belief.gaits = (part[ways, parents] for part in after)
        costs, traded = options[ways, parents], ways == 1
        trail.append((parents, traded))
    best, answer = costs.argmin(), []
    for parents, traded in reversed(trail):
        answer.append(traded[best])
        best = parents[best]
    return np.array(answer[::-1])


class _Belief:
    """An interacting Kalman filter for each history, animal and gait, over the four sides."""

    def __init__(self, boxes: Floats, noise: float, step_s: float) -> None:
        count, kept = len(SPEEDS), np.exp(-step_s / PERSISTENCE_S)
        self.mean = np.zeros((1, 2, count, 2, 4))
        self.mean[..., 0, :] = boxes[:, None]
        self.spread = np.tile(np.diag([4 * noise, 0.01]), (1, 2, count, 1, 1))
        self.gaits = np.full((1, 2, count), 1 / count)
        self._noise = noise
        self._motion = np.array([[[1, step_s], [0, share]] for share in kept])
        self._unrest = SPEEDS[:, None, None] ** 2 * np.array(
            [np.diag([0.1 * step_s, 1 - share**2]) for share in kept]
        )
        staying = np.exp(-step_s / GAIT_LASTS_S)
        self._change = staying * np.eye(count) + (1 - staying) / count

    def predict(self) -> None:
        flows = self.gaits[..., None, :] * self._change
        self.gaits = flows.sum(-1)
        flows /= self.gaits[..., None]
        outer = self.spread + self.mean @ self.mean.swapaxes(-1, -2) / 4
        mean, outer = (
            (flows @ a.reshape(*a.shape[:3], -1)).reshape(a.shape) for a in (self.mean, outer)
        )
        spread = outer - mean @ mean.swapaxes(-1, -2) / 4
        self.mean = self._motion @ mean
        self.spread = self._motion @ spread @ self._motion.swapaxes(-1, -2) + self._unrest

    def weigh(self, ways: Floats) -> tuple[Floats, tuple[Floats, Floats, Floats]]:
        """For (ways, 2, 4) boxes: (ways, histories) costs, and the belief after each."""
        seen = np.isfinite(ways[:, None, :, None, 0])
        error = np.nan_to_num(ways[:, None, :, None] - self.mean[..., 0, :])
        variance = self.spread[..., 0, 0] + self._noise
        # Student's t, as a box now and then takes in part of a neighbour.
        fit = (1 + (error**2).sum(-1) / variance / 8) ** -6 / variance**2
        gaits = self.gaits * np.where(seen, fit, 1)
        gain = self.spread[..., :1] / variance[..., None, None] * seen[..., None, None]
        mean = self.mean + gain * error[..., None, :]
        spread = self.spread - gain * self.spread[..., :1, :]
        total = gaits.sum(-1, keepdims=True)
        return -np.log(total).sum((-1, -2)), (mean, spread, gaits / total)
