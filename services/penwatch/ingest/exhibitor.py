"""Cutting the snapshots, clips and stills of one run."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache

from google.protobuf.message import Message

from penwatch.errors import PenwatchError
from penwatch.ingest.meter import picture_of
from penwatch.v1.common_pb2 import Episode, Frame, Run
from penwatch.v1.evidence_pb2 import PutEvidenceRequest
from penwatch.video.frame import SourceFrame
from penwatch.video.pictures import encode_jpeg
from penwatch.video.reel import Reel

BEFORE_S, AFTER_S, LONGEST_CLIP_S = 4, 2, 30
# By this long after its end, the sequence service would have said that a fight went on.
OVER_AFTER_S = 9
SNAPSHOT_SIDE_PX, STILL_EVERY_S = 1280, 300


def with_clip(
    request: PutEvidenceRequest, reel: Reel, start_s: float, end_s: float
) -> PutEvidenceRequest:
    try:
        request.start_s, request.clip = reel.clip(start_s, end_s)
    except PenwatchError as error:
        request.start_s, request.failure = start_s, str(error)
    return request


class Exhibitor:
    """What it cuts depends on the frames' times alone, and not on when they were analysed."""

    def __init__(self, run: Run, reel: Reel, send: Callable[[Message], object]) -> None:
        self._run, self._reel, self._send = run, reel, send
        self._waiting, self._done_s, self._slot = dict[str, Episode](), dict[str, float](), -1
        self.newest: SourceFrame | None = None
        self.snapshot = lru_cache(8)(self._snapshot)

    def follow(self, episodes: Iterable[Episode], reached_s: float) -> None:
        for episode in episodes:
            if episode.id in self._done_s:
                self._done_s[episode.id] = episode.end_s
            else:
                self._waiting[episode.id] = Episode(
                    id=episode.id, start_s=episode.start_s, end_s=episode.end_s
                )
        for episode in list(self._waiting.values()):
            if reached_s >= min(episode.end_s + OVER_AFTER_S, episode.start_s + LONGEST_CLIP_S):
                end_s = min(episode.end_s + AFTER_S, episode.start_s + LONGEST_CLIP_S)
                request = PutEvidenceRequest(run=self._run, episode=episode)
                self._send(with_clip(request, self._reel, episode.start_s - BEFORE_S, end_s))
                self._done_s[episode.id] = self._waiting.pop(episode.id).end_s
        self._done_s = {
            key: s for key, s in self._done_s.items() if reached_s - s <= 2 * OVER_AFTER_S
        }

    def still(self, source: SourceFrame, tracked: Frame) -> None:
        if self._slot != (slot := math.floor(source.time_s / STILL_EVERY_S)):
            self._slot = slot
            self._send(
                PutEvidenceRequest(
                    run=self._run, still=picture_of(self._run.camera_id, source, tracked)
                )
            )

    def _snapshot(self, time_s: float) -> bytes:
        source = self._reel.frame_at(time_s) or self.newest
        return encode_jpeg(source.fitted(SNAPSHOT_SIDE_PX)) if source else b""
