"""Taking evidence from ingest, and giving it out."""

import math
import time
from collections.abc import Callable

from penwatch.caller import Caller
from penwatch.errors import ConflictError, LimitError, NotFoundError, PenwatchError
from penwatch.names import episode_path, pen_of
from penwatch.storage.scopes import within
from penwatch.storage.store import Store, Tables
from penwatch.v1 import evidence_pb2 as api
from penwatch.welfare.checks import Checks, check_picture, check_run
from penwatch.welfare.exhibits import SHOWN, Exhibits, of_picture
from penwatch.welfare.links import LONGEST_S, USUAL_S, Links
from penwatch.welfare.queries import span_of

STILL_EVERY_S, LARGEST_CLIP = 300, 48 * 2**20


class EvidenceService:
    def __init__(
        self, store: Store, links: Links, checks: Checks, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._links, self._checks, self._clock = store, links, checks, clock
        self._exhibits = Exhibits(store.files)

    def put_evidence(self, request: api.PutEvidenceRequest) -> api.PutEvidenceResponse:
        run, still, now_s = request.run, request.still, self._clock()
        check_run(run)
        if len(request.clip) > LARGEST_CLIP:
            raise LimitError("a clip can have 48 MiB")
        is_still = request.HasField("still")
        self._checks.check_times([still.time_s if is_still else request.start_s], now_s)
        with self._store.writing() as db:
            db.lock_pen(run.pen_id)
            if is_still:
                still.camera_id = run.camera_id
                check_picture(still)
                path = f"{run.pen_id}/still-{math.floor(still.time_s / STILL_EVERY_S)}.jpg"
                self._exhibits.put(
                    db, of_picture(path, api.EVIDENCE_KIND_STILL, still), still.jpeg, now_s
                )
            elif path := _clip_path(db, request):
                clip = api.Evidence(
                    id=path,
                    kind=api.EVIDENCE_KIND_CLIP,
                    camera_id=run.camera_id,
                    time_s=request.start_s,
                    width=run.width,
                    height=run.height,
                    reason=request.failure[:200],
                )
                self._exhibits.put(db, clip, request.clip, now_s)
        return api.PutEvidenceResponse()

    def get_evidence(
        self, request: api.GetEvidenceRequest, caller: Caller
    ) -> api.GetEvidenceResponse:
        if request.link_s > LONGEST_S:
            raise PenwatchError("a link lasts a week at most")
        with self._store.reading() as db:
            row = _row(db, request.evidence_id)
        return api.GetEvidenceResponse(
            evidence=self._links.shown(row, caller.token.id, request.link_s or USUAL_S)
        )

    def list_evidence(
        self, request: api.ListEvidenceRequest, caller: Caller
    ) -> api.ListEvidenceResponse:
        with self._store.reading() as db:
            rows, token = db.evidence.page(
                request,
                "-time_s -id",
                time_s=span_of(request),
                kind=request.kind or None,
                stored_s=SHOWN,
                **within(db, request.parent_id),
            )
        shown = (self._links.shown(row, caller.token.id) for row in rows)
        return api.ListEvidenceResponse(evidence=shown, next_page_token=token)

    def read_evidence(self, request: api.ReadEvidenceRequest) -> api.ReadEvidenceResponse:
        with self._store.reading() as db:
            self._links.check(db, request.evidence_id, request.key)
            evidence = self._links.shown(_row(db, request.evidence_id), "")
        if evidence.state == api.EVIDENCE_STATE_PENDING:
            raise ConflictError("it is not ready yet")
        if not (data := evidence.size_bytes and self._store.files.get(evidence.id)):
            raise NotFoundError(evidence.reason or "its file is missing")
        return api.ReadEvidenceResponse(data=data)


def _row(db: Tables, evidence_id: str) -> object:
    if not (row := db.evidence.first(id=evidence_id, stored_s=SHOWN)):
        raise NotFoundError(f"there is no evidence {evidence_id[:200]!r}")
    return row


def _clip_path(db: Tables, request: api.PutEvidenceRequest) -> str:
    """Empty when it is not needed, as when another run's view of the fight came first."""
    run, episode = request.run, request.episode
    if request.HasField("episode"):
        stored = db.history(run.pen_id).overlapping(episode)
        lost = stored and all(run_id != run.id for run_id, _ in stored)
        return "" if lost else f"{episode_path(run.pen_id, run.id, episode.id)}.mp4"
    if pen_of(request.evidence_id) != run.pen_id:
        raise PenwatchError("a clip needs an episode, or the id of evidence of its own pen")
    return (
        request.evidence_id
        if db.evidence.first("id", id=request.evidence_id, wanted=run.camera_id)
        else ""
    )
