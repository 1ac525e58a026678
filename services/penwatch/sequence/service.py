"""The sequence service. The caller holds the state, so any replica can serve any call."""

import math

from penwatch.frames import read_frames
from penwatch.inference.model import Model
from penwatch.sequence import episodes
from penwatch.sequence.windows import AFTER_S, BEFORE_S, FEATURES, STEPS, windows_of
from penwatch.v1.common_pb2 import Episode
from penwatch.v1.sequence_pb2 import Bout, ClassifyRequest, ClassifyResponse, SequenceState


class SequenceService:
    def __init__(self, model: Model) -> None:
        self._model = model

    def classify(self, request: ClassifyRequest) -> ClassifyResponse:
        """Score each second whose context is complete. Later seconds wait in the state."""
        state, manifest = request.state, self._model.manifest
        messages = [*state.recent, *request.frames]
        frames = read_frames(messages, tracked=True)
        if not frames:
            return ClassifyResponse(state=state, model=manifest.provenance)
        first = state.next_second if state.HasField("next_second") else -math.inf
        until = math.floor(frames[-1].time_s) + (1 if request.last else -AFTER_S)
        bouts = [Bout.FromString(bout.SerializeToString()) for bout in state.bouts]
        grown: dict[str, Episode] = {}
        for second in sorted({math.floor(f.time_s) for f in frames if first <= f.time_s < until}):
            bouts = episodes.still_open(bouts, second)
            if windows := windows_of(frames, second):
                both_sides = self._model.infer(windows.features.reshape(-1, STEPS, FEATURES))
                scores = both_sides["aggression"].reshape(2, -1).mean(0)
                new = episodes.extend(
                    bouts, second, windows, scores, manifest.settings["min_score"], frames
                )
                grown |= {episode.id: episode for episode in new}
        recent = [message for message in messages if message.time_s >= until - BEFORE_S]
        state = SequenceState(recent=recent, next_second=until, bouts=bouts)
        return ClassifyResponse(episodes=grown.values(), state=state, model=manifest.provenance)
