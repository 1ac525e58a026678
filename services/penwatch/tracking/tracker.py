"""A tracker for a closed pen, where an animal that vanishes is hidden and will be back.

Once several have walked out of the picture, the view is open, and one that appears may be anyone.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penwatch.activity import LYING
from penwatch.boxes import (
    Floats,
    body_lengths,
    body_lengths_apart,
    centres,
    intersection,
    overlap,
    sizes,
)
from penwatch.floor import FloorMap
from penwatch.frames import MOST_ANIMALS, Frame
from penwatch.tracking import open_view, posture, strays
from penwatch.tracking.matching import match, match_confidences
from penwatch.tracking.settings import Settings

# A track with id 0 is on trial. `anchor` is where its distance was last counted from.
# `leaving` says that it was last seen at the picture's edge, moving outwards.
# `scores` are its recent and its usual one, and `doubt` is what it gathered while not shown.
TRACK = np.dtype(
    [
        ("id", np.int64),
        ("box", float, 4),
        ("velocity", float, 2),
        ("activities", float, 3),
        ("anchor", float, 2),
        ("seen_s", float),
        ("evidence_s", float),
        ("leaving", bool),
        ("scores", float, 2),
        ("doubt", float),
    ]
)
Tracks = NDArray[Any]

FORGET_GAP_S = 30
LONGEST_HIDDEN_S = 1800
LONG_GONE_S, LONG_GONE_COST = 120, 2
LONGEST_LEAD_S = 0.3
ROOTED_SHARE = 0.7
# Sparse looks catch less of a path's bends, and shorter steps make up for that.
STEP_BODY_LENGTHS, BETWEEN_LOOKS_S = (0.25, 0.15), (0.25, 1)
WEAK_BOX_IOU = 0.4
LOOSE_BODY_LENGTHS = 1.2
NESTED_SHARE = 0.85
SURE_SCORE = 0.65
# One more animal is the less likely the longer the pen has been watched without it. It must be
# seen for this share of that time, up to the wait for one beyond a full head count.
NEWCOMER_SHARE, SURPLUS_S = 0.1, 6.0
PLAIN_SHARE = 0.85
# A pairing's likelihood falls with this power of its cost. One muddle spans several frames, so
# only a share of a slight doubt counts. All are calibrated on simulated pens.
SURPRISE_POWER, LEAST_COST, AS_GOOD_AS_SURE, DOUBT_SHARE = 4.5, 0.1, 0.96, 0.4


@dataclass
class Tracker:
    settings: Settings
    head_count: int = 0
    size: tuple[int, int] = (0, 0)
    tracks: Tracks = field(default_factory=lambda: np.zeros(0, TRACK))
    time_s: float | None = None
    last_id: int = 0
    floor: FloorMap | None = None

    def step(self, frame: Frame) -> Frame:
        """The frame with only the animals that have an id, in the order of their ids."""
        now_s = frame.time_s
        # After a gap anyone could be anywhere, and carrying ids across would invent history.
        fresh = self.time_s is None or now_s - self.time_s > FORGET_GAP_S
        if fresh:
            self.tracks = self.tracks[:0]
        elapsed_s = 0 if self.time_s is None else min(now_s - self.time_s, 1)
        self.time_s = now_s

        costs = self._costs(frame, elapsed_s)
        if is_open := not self.head_count and open_view.is_open(self.tracks, now_s):
            costs[open_view.out_of_reach(self.tracks, now_s)] = np.inf
        rows, columns = match(costs, self.settings.most_cost)
        surprise = SURPRISE_POWER * np.log(costs + LEAST_COST)
        confidences = match_confidences(surprise, rows, columns, self.tracks["id"] > 0)
        confidences = np.minimum(confidences / AS_GOOD_AS_SURE, 1)
        confidences **= np.minimum(DOUBT_SHARE + 1.5 * (1 - confidences), 1.1)
        self._follow(frame, rows, columns, elapsed_s)
        box_of = np.full(len(self.tracks), -1)
        box_of[rows] = columns
        box_of = np.concatenate([box_of, self._start(frame, columns)])
        scores = np.append(frame.scores, 0)[box_of]
        same = np.ones(len(self.tracks))
        same[rows] = np.where(self.tracks["id"][rows] > 0, confidences, 1)
        excused = (fresh & (scores >= SURE_SCORE)) | frame.view_moving
        self._confirm(box_of, scores, excused, is_open, same)

        shown = np.flatnonzero((box_of >= 0) & (self.tracks["id"] > 0))
        self.tracks["doubt"] -= np.log(same.clip(1e-9))
        if not frame.view_moving:
            shown = shown[~strays.astray(self.tracks[shown], scores[shown])]
        shown = shown[self.tracks["id"][shown].argsort()]
        before, after = self._walk(shown, frame.view_moving, elapsed_s)
        tracked = replace(
            frame,
            boxes=frame.boxes[box_of[shown]],
            scores=frame.scores[box_of[shown]],
            activities=self.tracks["activities"][shown],
            track_ids=self.tracks["id"][shown],
            moved_px=np.hypot(*(after - before).T),
            moved_m=self.floor.metres_between(before, after) if self.floor else np.zeros(0),
            identity_confidences=np.exp(-self.tracks["doubt"][shown]),
        )
        self.tracks["doubt"][shown] = 0
        self._forget(now_s)
        return tracked

    def _costs(self, frame: Frame, elapsed_s: float) -> Floats:
        tracks, settings = self.tracks, self.settings
        unseen_s = frame.time_s - tracks["seen_s"]
        unheeded_s = np.maximum(unseen_s - elapsed_s, 0)
        coasted_s = -settings.coast_s * np.expm1(-unheeded_s / settings.coast_s)
        drift = tracks["velocity"] * (min(elapsed_s, LONGEST_LEAD_S) + coasted_s)[:, None]
        expected = tracks["box"] + np.concatenate([drift, drift], axis=1)
        iou = overlap(expected, frame.boxes)
        apart = body_lengths_apart(expected, frame.boxes)
        costs = 1 - iou + settings.distance_cost * apart
        costs += settings.activity_cost * (1 - tracks["activities"] @ frame.activities.T)
        costs += settings.absence_cost * np.minimum(unheeded_s, 1)[:, None]
        costs += 0.3 * (tracks["id"] == 0)[:, None] + 0.3 * (1 - frame.scores)
        # Nothing predicts a track on trial, or any track while the camera moves, so these may
        # take a box nearby that nobody else wants.
        loose = ((tracks["id"] == 0) | frame.view_moving)[:, None] & (apart < LOOSE_BODY_LENGTHS)
        last_resort = settings.most_cost - 0.1 * (LOOSE_BODY_LENGTHS - apart)
        costs = np.where(loose, np.minimum(costs, last_resort), costs)
        # A weak box, or any box for a long-hidden animal, must be right where it is expected.
        doubtful = (frame.scores < settings.start_score) | (unheeded_s > 1)[:, None]
        return np.where(doubtful & (iou < WEAK_BOX_IOU), np.inf, costs)

    def _follow(
        self, frame: Frame, rows: NDArray[np.int64], columns: NDArray[np.int64], elapsed_s: float
    ) -> None:
        seen, boxes = self.tracks[rows], frame.boxes[columns]
        unseen_s = (frame.time_s - seen["seen_s"])[:, None]
        velocity = (centres(boxes) - centres(seen["box"])) / unseen_s
        seen["velocity"] -= np.expm1(-unseen_s / self.settings.velocity_s) * (
            velocity - seen["velocity"]
        )
        pace = np.hypot(*seen["velocity"].T) / body_lengths(boxes) * (not frame.view_moving)
        seen["activities"] = posture.updated(
            seen["activities"], frame.activities[columns], pace, unseen_s
        )
        # A lying animal stays put, so a passer-by that blurs into its box cannot lead it away.
        rooted = ROOTED_SHARE * seen["activities"][:, LYING, None] ** 2 * (not frame.view_moving)
        seen["velocity"] *= 1 - rooted
        boxes = boxes + rooted * (seen["box"] - boxes)
        seen["scores"] = strays.remembered(seen["scores"], frame.scores[columns], elapsed_s)
        seen["evidence_s"] += elapsed_s * (frame.scores[columns] >= self.settings.start_score)
        seen["box"], seen["seen_s"] = boxes, frame.time_s
        if all(self.size):
            seen["leaving"] = open_view.leaving(seen, self.size)
        self.tracks[rows] = seen

    def _start(self, frame: Frame, taken: NDArray[np.int64]) -> NDArray[np.int64]:
        """Put each strong, unclaimed box on trial, unless it is nested with a stronger one."""
        free = frame.scores >= self.settings.start_score
        free[taken] = False
        columns = np.flatnonzero(free)
        if not len(columns):
            return columns
        areas, scores = sizes(frame.boxes).prod(1), frame.scores[columns]
        shared = intersection(frame.boxes[columns], frame.boxes)
        nested = shared > NESTED_SHARE * np.minimum(areas[columns, None], areas)
        echoes = (nested & (frame.scores > scores[:, None])).any(1)
        columns = columns[~echoes | (scores >= SURE_SCORE)]
        new = np.zeros(len(columns), TRACK)
        new["box"], new["activities"] = frame.boxes[columns], frame.activities[columns]
        new["anchor"], new["seen_s"] = centres(new["box"]), frame.time_s
        new["scores"] = frame.scores[columns, None]
        self.tracks = np.concatenate([self.tracks, new])
        return columns

    def _confirm(
        self,
        box_of: NDArray[np.int64],
        scores: Floats,
        excused: NDArray[np.bool_],
        is_open: bool,
        same: Floats,
    ) -> None:
        """A track that passed its trial is a hidden animal come back, or failing that a new one.

        Those `excused` have no trial: the plainly seen in a first picture, and all while the
        camera moves, when a trial would outlast their time in view. For those that came back,
        `same` is set to the confidence that they are who they are taken for.
        """
        tracks = self.tracks
        proven = (tracks["evidence_s"] > self.settings.confirm_s - 1e-6) | excused
        ready = np.flatnonzero((tracks["id"] == 0) & (box_of >= 0) & proven)
        if not len(ready):
            return
        known = int(np.count_nonzero(tracks["id"]))
        returned = self._welcome_back(
            ready, np.flatnonzero((tracks["id"] > 0) & (box_of < 0)), is_open, same
        )

        watched_s = tracks["evidence_s"][tracks["id"] > 0].max(initial=0)
        newcomer_s = min(NEWCOMER_SHARE * watched_s - self.settings.confirm_s, SURPLUS_S)
        # In a long-watched pen, one that stays fainter than the rest is a shadow between two.
        others = scores[(tracks["id"] > 0) & (box_of >= 0)]
        real = scores >= PLAIN_SHARE * (np.median(others) if len(others) else 0)
        newcomers = np.delete(ready, returned)
        # Several beyond the head count at once are sooner believed than one.
        surplus_s = SURPLUS_S / max(int(real[newcomers].sum()), 1) ** 2
        for row in newcomers:
            full = 0 < self.head_count <= known
            needed_s = surplus_s if full else 0 if self.head_count or is_open else newcomer_s
            if tracks["evidence_s"][row] > needed_s - 1e-6 and (
                newcomer_s < SURPLUS_S or real[row]
            ):
                self.last_id, known = self.last_id + 1, known + 1
                tracks["id"][row] = self.last_id

    def _welcome_back(
        self, ready: NDArray[np.int64], hidden: NDArray[np.int64], is_open: bool, same: Floats
    ) -> NDArray[np.int64]:
        """Give hidden animals' ids to those of `ready` that could be them, and return which."""
        tracks, uncounted = self.tracks, self.head_count - int(np.count_nonzero(self.tracks["id"]))
        unseen_s = tracks["seen_s"][ready].max() - tracks["seen_s"][hidden]
        reach = 1.2 + self.settings.roam_per_s * unseen_s[:, None]
        apart = body_lengths_apart(tracks["box"][hidden], tracks["box"][ready])
        possible = apart < reach
        if self.head_count and uncounted <= 0:
            # In a full pen it must be one of the hidden, unless the two were in view together.
            # Then the count is too low, or the older track was led astray close by.
            together = tracks["evidence_s"][ready] > unseen_s[:, None] + 0.5
            peers = 2 * tracks["evidence_s"][ready] > tracks["evidence_s"][hidden, None]
            possible = ~together | (possible & ~peers)
        if not self.head_count and all(self.size):
            possible &= (apart < LOOSE_BODY_LENGTHS / 2) | ~open_view.passers(
                tracks[hidden], tracks[ready], self.size
            )
        if is_open:
            possible = open_view.on_course(tracks[hidden], unseen_s, tracks["box"][ready])
        # One that has been gone for long may have been taken out, so any other comes first.
        costs = (
            apart / np.sqrt(reach)
            + LONG_GONE_COST * np.minimum(unseen_s / LONG_GONE_S, 1)[:, None] ** 2
        )
        rows, columns = match(np.where(possible, costs, np.inf), 1e3)

        surprise = np.where(possible, 2 * apart**2 / reach + np.log(reach), np.inf)
        confidences = match_confidences(surprise, rows, columns, np.ones(len(hidden), bool))
        # One that walked out of the picture is no likelier to walk in than any other out there.
        left = tracks["leaving"][hidden[rows]] & (unseen_s[rows] > open_view.PATIENCE_S)
        # Nor is one that turns up elsewhere after minutes surely the same, and not a newcomer.
        confidences *= 0.5 ** (np.minimum(apart[rows, columns], 1) * unseen_s[rows] / LONG_GONE_S)
        same[ready[columns]] = np.where(
            left, 1 / max(len(hidden) + max(uncounted, 0), 1), confidences
        )
        for name in ("id", "anchor", "evidence_s", "scores", "doubt"):
            tracks[name][ready[columns]] = tracks[name][hidden[rows]]
        tracks["id"][hidden[rows]], tracks["seen_s"][hidden[rows]] = 0, -np.inf
        return columns

    def _walk(
        self, rows: NDArray[np.int64], view_moving: bool, elapsed_s: float
    ) -> tuple[Floats, Floats]:
        """Each step's two ends. A step has a least length, so a trembling box takes none."""
        tracks = self.tracks[rows]
        here = centres(tracks["box"])
        distance = np.hypot(*(here - tracks["anchor"]).T)
        still = (tracks["activities"].argmax(1) == LYING) | view_moving
        step = np.interp(elapsed_s, BETWEEN_LOOKS_S, STEP_BODY_LENGTHS)
        stepped = distance > step * body_lengths(tracks["box"])
        self.tracks["anchor"][rows[stepped | still]] = here[stepped | still]
        return np.where((stepped & ~still)[:, None], tracks["anchor"], here), here

    def _forget(self, now_s: float) -> None:
        """The better established a track, the longer it is waited for."""
        tracks = self.tracks
        patience_s = np.minimum(5 + 20 * tracks["evidence_s"], LONGEST_HIDDEN_S)
        keep = now_s - tracks["seen_s"] <= np.where(tracks["id"] > 0, patience_s, 0.5)
        self.tracks = tracks[keep][-2 * MOST_ANIMALS :]
