"""One Record, within its transaction. It adds up, and judges nothing but a fight's urgency."""

from collections.abc import Mapping, Sequence
from functools import partial

from penwatch.days import HOUR_S
from penwatch.names import digest, episode_path, farm_of
from penwatch.storage.rows import Minutes
from penwatch.storage.store import Tables
from penwatch.v1 import evidence_pb2
from penwatch.v1.common_pb2 import Episode
from penwatch.v1.history_pb2 import PenEpisode
from penwatch.v1.live_pb2 import WatchTracksResponse
from penwatch.v1.welfare_pb2 import RecordRequest, RecordResponse
from penwatch.welfare.alerts import rules
from penwatch.welfare.alerts.incidents import LATE_S, Incidents
from penwatch.welfare.events import EPISODES, emit
from penwatch.welfare.exhibits import Exhibits
from penwatch.welfare.tally import Piece, disturbed_minutes, tally

# Late data is judged within this time, so that its alerts make the same digest as its fights.
JUDGE_LATE_S = 10


def snapshot_name(recording: str, run_id: str, episode_id: str) -> str:
    """For a recording that belongs to no pen."""
    return f"{digest(recording, run_id, episode_id)}.jpg"


def pen_episode(pen_id: str, run_id: str, episode: Episode) -> PenEpisode:
    path = episode_path(pen_id, run_id, episode.id)
    told = PenEpisode(id=path, pen_id=pen_id, run_id=run_id, episode=episode)
    told.snapshot.id, told.clip.id = f"{path}.jpg", f"{path}.mp4"
    told.episode.ClearField("snapshot")
    return told


def erase(db: Tables, pen_id: str, start_s: float, end_s: float) -> float:
    """Whole minutes of a locked pen, with their episodes. Gives the time that had been observed."""
    history = db.history(pen_id)
    history.mark_span_changed(start_s, end_s)
    for run_id, episode in history.episodes(start_s, end_s):
        told = pen_episode(pen_id, run_id, episode)
        db.discard_evidence(id=[told.snapshot.id, told.clip.id])
    return history.delete(start_s, end_s)


class Recorder:
    def __init__(
        self, db: Tables, exhibits: Exhibits, request: RecordRequest, now_s: float
    ) -> None:
        self._db, self._exhibits, self._request, self._now_s = db, exhibits, request, now_s
        self._run, self._response = request.run, RecordResponse()
        self._history = db.history(request.run.pen_id or request.run.camera_id)

    def record(self, pieces: Mapping[int, Sequence[Piece]]) -> RecordResponse:
        db, run, request = self._db, self._run, self._request
        state = db.lock_pen(run.pen_id) if run.pen_id else None
        if not state:
            db.lock_recording(run.camera_id)
        for minute, parts in pieces.items():
            if request.replace and state:
                self._make_way(minute, parts)
            self._history.add(minute, partial(self._new_part, minute, parts))
        self._history.add_disturbed(disturbed_minutes(request.disturbances))
        grown = [episode for episode in request.episodes if self._put(episode)]
        if state and (self._response.new_seconds or grown or request.disturbances):
            times_s = [each.start_s for kind in (grown, request.disturbances) for each in kind]
            self._history.mark_changed([*pieces, *(int(time_s // 60) for time_s in times_s)])
            self._note_progress(state.latest_s, state.due_s)
            self._tell_of(grown)
        return self._response

    def _make_way(self, minute: int, parts: Sequence[Piece]) -> None:
        stored = self._history.covered_bits(minute)
        if stored and not stored & ~sum({1 << part.second for part in parts}):
            erase(self._db, self._run.pen_id, 60 * minute, 60 * minute + 60)
            self._response.replaced_seconds += stored.bit_count()

    def _new_part(self, minute: int, parts: Sequence[Piece], covered_bits: int) -> Minutes:
        new = [part for part in parts if not covered_bits >> part.second & 1]
        count = len({part.second for part in new})
        self._response.new_seconds += count
        self._response.repeated_seconds += len({part.second for part in parts}) - count
        return tally(self._run, minute, new)

    def _put(self, episode: Episode) -> bool:
        """An older copy never replaces a newer one, and another run's view of a fight wins."""
        run, stored = self._run, self._history.overlapping(episode)
        old = next((e for run_id, e in stored if (run_id, e.id) == (run.id, episode.id)), None)
        if not old and any(run_id != run.id for run_id, _ in stored):
            return False
        grown = not old or episode.end_s > old.end_s
        if grown:
            self._history.put_episode(run.pen_id and farm_of(run.pen_id), run.id, episode)
        # Only some copies carry the picture of the peak, and they may come in any order.
        if episode.snapshot and (grown or (old and old.peak_s == episode.peak_s)):
            self._put_snapshot(episode, newest=grown)
        return grown

    def _put_snapshot(self, episode: Episode, *, newest: bool) -> None:
        run = self._run
        if not run.pen_id:
            files, name = self._exhibits.files, snapshot_name(run.camera_id, run.id, episode.id)
            if newest or not files.get(name):
                files.put(name, episode.snapshot)
            return
        snapshot = self._evidence(
            episode, "jpg", evidence_pb2.EVIDENCE_KIND_SNAPSHOT, episode.peak_s
        )
        if not self._db.evidence.first(
            "id", id=snapshot.id, time_s=episode.peak_s, stored_s=slice(1, None)
        ):
            self._exhibits.put(self._db, snapshot, episode.snapshot, self._now_s)

    def _evidence(
        self, episode: Episode, suffix: str, kind: evidence_pb2.EvidenceKind, time_s: float
    ) -> evidence_pb2.Evidence:
        run = self._run
        return evidence_pb2.Evidence(
            id=f"{episode_path(run.pen_id, run.id, episode.id)}.{suffix}",
            kind=kind,
            camera_id=run.camera_id,
            time_s=time_s,
            width=run.width,
            height=run.height,
        )

    def _note_progress(self, latest_s: float, due_s: float) -> None:
        frames, changes = self._request.frames, dict[str, object]()
        if frames and frames[-1].end_s > latest_s:
            live = WatchTracksResponse(run=self._run, frame=frames[-1])
            changes |= {"latest_s": frames[-1].end_s, "live": live.SerializeToString()}
        if frames and self._now_s - frames[0].time_s > LATE_S:
            changes |= {"late_s": self._now_s, "due_s": min(due_s, self._now_s + JUDGE_LATE_S)}
        if changes:
            self._db.pen_states.update(changes, pen_id=self._run.pen_id)

    def _tell_of(self, episodes: Sequence[Episode]) -> None:
        db, run, now_s = self._db, self._run, self._now_s
        for episode in episodes:
            pen, told = db.pens.get(run.pen_id), pen_episode(run.pen_id, run.id, episode)
            self._exhibits.expect(
                db,
                self._evidence(episode, "mp4", evidence_pb2.EVIDENCE_KIND_CLIP, episode.start_s),
                now_s,
            )
            emit(db, farm_of(pen.id), pen.id, EPISODES, told.SerializeToString(), now_s)
            count = len(self._history.episodes(episode.start_s - HOUR_S, episode.start_s + 1e-3))
            if finding := rules.fighting(pen, episode, count, told.id):
                late = now_s - episode.end_s > LATE_S
                Incidents(db, pen, now_s).report(
                    finding, run.camera_id, run.models, self._exhibits, late=late
                )
