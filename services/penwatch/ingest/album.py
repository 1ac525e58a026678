"""The few pictures that are kept: recent ones, a spread for the overview, and stills on disk."""

import os
from collections import deque
from collections.abc import Iterable
from typing import IO

import numpy as np
from numpy.typing import NDArray

from penwatch.ingest.looks import Look
from penwatch.v1 import common_pb2, welfare_pb2
from penwatch.video.pictures import encode_jpeg

RECENT_S, RECENT_PER_S = 20, 5
STILL_EVERY_S = 120
OVERVIEW_CANDIDATES = 24


class Album:
    def __init__(self, stills: IO[bytes]) -> None:
        self._file, self._stills = stills, list[tuple[float, int, int]]()
        self._recent: deque[tuple[float, NDArray[np.uint8]]] = deque()
        self._spread: list[tuple[common_pb2.Frame, NDArray[np.uint8]]] = []
        self._spacing_s = 0.5

    def remember(self, look: Look) -> None:
        if not self._recent or look.frame.time_s - self._recent[-1][0] > 0.9 / RECENT_PER_S:
            self._recent.append((look.frame.time_s, look.pixels))
        while look.frame.time_s - self._recent[0][0] > RECENT_S:
            self._recent.popleft()
        if not self._stills or look.frame.time_s - self._stills[-1][0] >= STILL_EVERY_S:
            offset = self._file.seek(0, os.SEEK_END)
            self._stills.append(
                (look.frame.time_s, offset, self._file.write(encode_jpeg(look.pixels)))
            )

    def still(self, start_s: float, end_s: float) -> bytes:
        """A JPEG from late in that span."""
        _, offset, length = min(
            self._stills, key=lambda s: abs(s[0] - max(end_s - STILL_EVERY_S, start_s))
        )
        self._file.seek(offset)
        return self._file.read(length)

    def snapshot(self, time_s: float) -> bytes:
        """The JPEG nearest that time, or nothing when that time has passed out of memory."""
        nearest_s, pixels = self._nearest(time_s)
        return encode_jpeg(pixels) if abs(nearest_s - time_s) < 1 else b""

    def consider(self, tracked: Iterable[common_pb2.Frame]) -> None:
        """Keep evenly spaced frames, dropping every other one whenever there are too many."""
        for frame in tracked:
            nearest_s, pixels = self._nearest(frame.time_s)
            due = not self._spread or frame.time_s - self._spread[-1][0].time_s >= self._spacing_s
            if due and nearest_s == frame.time_s:
                self._spread.append((frame, pixels))
                if len(self._spread) > OVERVIEW_CANDIDATES:
                    self._spread, self._spacing_s = self._spread[::2], 2 * self._spacing_s

    def overview(self, report: welfare_pb2.Report) -> tuple[common_pb2.Frame | None, bytes]:
        """The frame that shows most flagged animals, and then most others, best seen."""
        if not self._spread:
            return None, b""
        worth = {welfare_pb2.VERDICT_ABNORMAL: 100, welfare_pb2.VERDICT_NORMAL: 3}
        tracks = {animal.track_id: worth.get(animal.verdict, 1) for animal in report.animals}
        frame, pixels = max(
            self._spread,
            key=lambda kept: (
                sum(tracks.get(track, 0) for track in kept[0].track_ids) + sum(kept[0].scores)
            ),
        )
        return frame, encode_jpeg(pixels, 92)

    def _nearest(self, time_s: float) -> tuple[float, NDArray[np.uint8]]:
        return min(self._recent, key=lambda kept: abs(kept[0] - time_s))
