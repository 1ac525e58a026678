"""The sequence service. The caller holds the state, so any replica can serve any call."""

import math
from collections.abc import Callable

from penwatch.errors import PenwatchError
from penwatch.frames import read_frames
from penwatch.inference.model import SEQUENCE_MODEL, Model
from penwatch.sequence import episodes
from penwatch.sequence.memory import Memory
from penwatch.sequence.scoring import Scorer, moments
from penwatch.v1.common_pb2 import Disturbance, Episode
from penwatch.v1.sequence_pb2 import Bout, ClassifyRequest, ClassifyResponse, SequenceState


class SequenceService:
    def __init__(self, open_model: Callable[[str], Model]) -> None:
        self._open_model = open_model

    def classify(self, request: ClassifyRequest) -> ClassifyResponse:
        """Score each second whose context is complete. Later seconds wait in the state."""
        scorer = Scorer(self._open_model(SEQUENCE_MODEL))
        state, manifest, grid = request.state, scorer.manifest, scorer.grid
        messages = [*state.recent, *request.frames]
        frames = read_frames(messages, tracked=True)
        if not frames:
            return ClassifyResponse(state=state, model=manifest.provenance)
        if any(len(bout.episode.box) != 4 for bout in state.bouts):
            raise PenwatchError("the sequence state cannot be read; start a new run")
        first = state.next_second if state.HasField("next_second") else -math.inf
        newest = frames[-1]
        whole = math.floor(min(max(newest.time_s, newest.end_s), math.floor(newest.time_s) + 1))
        until = math.floor(newest.time_s) + 1 if request.last else whole - grid.context_s
        bouts = [Bout.FromString(bout.SerializeToString()) for bout in state.bouts]
        memory, grown, disturbances = Memory(state.memories), dict[str, Episode](), []
        for moment, scores in scorer.scored(moments(frames, grid, first, until), memory):
            second, bouts = moment.second, episodes.still_open(bouts, moment.second)
            if moment.disturbance:
                disturbances.append(
                    Disturbance(start_s=second, end_s=second + 1, cause=moment.disturbance)
                )
            if windows := moment.windows:
                new = episodes.extend(
                    bouts, moment, windows, scores, manifest.settings["min_score"]
                )
                grown |= {episode.id: episode for episode in new}
        return ClassifyResponse(
            episodes=grown.values(),
            disturbances=disturbances,
            model=manifest.provenance,
            state=SequenceState(
                recent=[
                    message for message in messages if message.time_s >= until - grid.context_s
                ],
                next_second=until,
                bouts=bouts,
                memories=memory.messages(until),
            ),
        )
